// What Pi lends to the command: a model, and its login for Aliyun.

export const modelName = (model) => `${model.provider}/${model.id}`;

/** The sum of two of Pi's usage records, whose `cost` is nested. */
function added(total, usage) {
  if (typeof usage === "number") return (total ?? 0) + usage;
  if (typeof usage !== "object" || usage === null) return usage ?? total;
  const sums = Object.entries(usage).map(([name, value]) => [name, added(total?.[name], value)]);
  return { ...total, ...Object.fromEntries(sums) };
}

/** Pi's current or chosen model, for one tool call. Pi makes the requests, so the model's key stays with it. */
export class LentModel {
  usage;
  #registry;
  #model;
  #name;
  #requests = new AbortController();

  constructor(ctx, config) {
    const chosen = config.settings.smart_query_pi_model.value;
    const [provider, ...id] = chosen.split("/");
    const isCurrent = chosen === "" || chosen === "current";
    this.#registry = ctx.modelRegistry;
    this.#model = isCurrent ? ctx.model : this.#registry.find(provider, id.join("/"));
    // A chosen model that is gone fails by name: the page must not go to another provider instead.
    this.#name = isCurrent ? ctx.model && modelName(ctx.model) : chosen;
  }

  get flags() {
    return this.#name ? [`--host-model=${this.#name}`, `--host-context=${this.#model?.contextWindow ?? 0}`] : [];
  }

  async answer({ id, system, prompt, max_tokens }) {
    if (!this.#model) return { id, error: `Pi has no model ${this.#name}. Choose one with /websearch.` };
    const context = { systemPrompt: system, messages: [{ role: "user", content: prompt, timestamp: Date.now() }] };
    const options = { signal: this.#requests.signal, maxTokens: max_tokens };
    try {
      const reply = await this.#registry.streamSimple(this.#model, context, options).result();
      this.usage = added(this.usage, reply.usage);
      if (["error", "aborted"].includes(reply.stopReason)) return { id, error: reply.errorMessage || reply.stopReason };
      const text = reply.content.map((block) => (block.type === "text" ? block.text : "")).join("");
      return { id, text: text.toWellFormed(), cut_off: reply.stopReason === "length" };
    } catch (error) {
      return { id, error: error.message };
    }
  }

  abandon() {
    this.#requests.abort();
  }
}

/**
 * Aliyun's key and base URL from Pi's login store, each unless the environment has its own.
 * Without a URL here the command uses `aliyun_url`. A project can set neither that nor the provider's name.
 */
export async function aliyunVariables(ctx, config) {
  const provider = config.settings.aliyun_pi_provider.value;
  // A login that can't be read is no reason to lose the keyless tools.
  const login = await ctx.modelRegistry.getProviderAuth(provider).catch(() => undefined);
  if (!login?.auth.apiKey) return {};
  const isSet = (name) => Boolean(process.env[name]?.trim());
  const url = login.auth.baseUrl ?? ctx.modelRegistry.getProvider(provider)?.baseUrl;
  return {
    ...(!isSet("ALIYUN_API_KEY") && { ALIYUN_API_KEY: login.auth.apiKey }),
    ...(url && !isSet("ALIYUN_BASE_URL") && !isSet("LOCAL_WEBSEARCH_ALIYUN_URL") && { ALIYUN_BASE_URL: url }),
  };
}
