// The drawn page as HTML, with open shadow roots and same-origin frames in place.
// It runs in an isolated world, where the page can't replace what it calls.
// What the computed style hides gets the `hidden` attribute, so that the HTML reader's one set of rules decides
// between a closed tab, which stays, and hidden prose, which is left out with a note.
(maxCharacters, openApiUrls) => {
  const VOID = new Set("area br col embed hr img input link meta source track wbr".split(" "));
  const SKIPPED = 'script:not([type^="math/"]), style, noscript, template, base, meta[charset], meta[http-equiv]';
  const NOT_TEXT = "head, head *, script, svg, svg *, math, math *, select, select *, br, wbr";
  const TAB_SET = /(?<![a-z])tabs(?![a-z])|tab-?(?:set|group|container|content)|tabbed/i;
  const FAR_PIXELS = 5000;
  const SMALLEST_FRAME_PIXELS = 200;
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

  const unreadFrames = [];
  const parts = [];
  let room = maxCharacters;

  // A form's fields shadow its properties: <input name="attributes">.
  const read = (element, property) => Reflect.get(Element.prototype, property, element);
  const ask = (element, method, ...values) => Element.prototype[method].call(element, ...values);
  const escaped = (text) => text.replace(/[&<>"]/g, (character) => ENTITIES[character]);
  const write = (text) => {
    parts.push(text.slice(0, Math.max(room, 0)));
    room -= text.length;
  };

  const childrenOf = (element) => {
    const assigned = read(element, "localName") === "slot" ? element.assignedNodes?.() : null;
    return assigned?.length ? assigned : (read(element, "shadowRoot")?.childNodes ?? read(element, "childNodes"));
  };

  // Inherited, so a descendant can undo it.
  const hidesText = (style) =>
    style.visibility !== "visible" ||
    parseFloat(style.fontSize) < 2 ||
    (/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.webkitTextFillColor) && !style.backgroundClip.includes("text")) ||
    (style.color === style.backgroundColor && style.backgroundImage === "none");

  const showsText = (element, style) =>
    [...childrenOf(element)].some((child) =>
      read(child, "nodeType") === Node.ELEMENT_NODE
        ? showsText(child, getComputedStyle(child))
        : child.nodeType === Node.TEXT_NODE && child.data.trim() && !hidesText(style),
    );

  // Much content waits, transparent, to fade or slide in when it is scrolled to.
  const fadesIn = (element, style) =>
    style.transform !== "none" ||
    (/opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration)) ||
    ask(element, "getAnimations").length > 0;

  // An empty wrapper doesn't clip what is positioned against something outside it.
  const holdsUnclipped = (element, style) =>
    [...ask(element, "querySelectorAll", "*")].some((inner) => {
      const { position } = getComputedStyle(inner);
      return position === "fixed" || (position === "absolute" && style.position === "static");
    });

  const isOutOfSight = (element, style) => {
    if (parseFloat(style.opacity) < 0.02 && !fadesIn(element, style)) return true;
    if (parseFloat(style.textIndent) < -999 || /^inset\((?:50|100)%\)/.test(style.clipPath)) return true;
    if (/^rect\((?:[01]px,? ?){4}\)/.test(style.clip) || /^matrix\(0, 0, 0, 0,/.test(style.transform)) return true;
    const isMoved = style.position !== "static" || style.transform !== "none" || parseFloat(style.marginLeft) < -999;
    const clips = style.overflow !== "visible" && !ask(element, "matches", "html, body");
    // Something with no box, such as the inside of a closed tab, has nothing to measure.
    if (!(isMoved || clips) || !ask(element, "checkVisibility")) return false;
    const box = ask(element, "getBoundingClientRect");
    if (clips && Math.min(box.width, box.height) <= 1) return !holdsUnclipped(element, style);
    const view = read(element, "ownerDocument").defaultView;
    const isFloating = style.position === "absolute" || style.position === "fixed";
    const isBefore = box.right + view.scrollX < 0 || (isFloating && box.bottom + view.scrollY < 0);
    return isMoved && (isBefore || (isFloating && box.left > FAR_PIXELS));
  };

  // Images are not loaded, so many stay transparent or without a size, and yet are part of the page.
  const isOnlyImage = (element) =>
    !read(element, "textContent").trim() && ask(element, "matches", "img, :has(img):not(:has(iframe))");

  const hidesBox = (element, style) =>
    style.display === "none" ||
    style.contentVisibility === "hidden" ||
    (isOutOfSight(element, style) && !isOnlyImage(element));

  const tabSets = new Map();
  const isTabSet = (element) => {
    if (element && !tabSets.has(element)) {
      const isNamed = TAB_SET.test(`${read(element, "localName")} ${ask(element, "getAttribute", "class")}`);
      const hasTabs = isNamed || ask(element, "matches", ":has(> [role=tablist], > [role=tab])");
      // Where the panels are marked, what else is hidden among them is no panel.
      tabSets.set(element, hasTabs && !ask(element, "matches", ":has(> [role=tabpanel] ~ [role=tabpanel])"));
    }
    return tabSets.get(element);
  };

  const attributesOf = (element, isHidden) => {
    const attributes = new Map([...read(element, "attributes")].map(({ name, value }) => [name, value]));
    if (isHidden && attributes.get("hidden") !== "until-found") attributes.set("hidden", "");
    const isPanel = isHidden && !attributes.has("role") && isTabSet(read(element, "parentElement"));
    if (isPanel) attributes.set("role", "tabpanel");
    for (const name of read(element, "ownerDocument") === document ? [] : ["href", "src"]) {
      if (attributes.has(name) && typeof element[name] === "string") attributes.set(name, element[name]);
    }
    return [...attributes].map(([name, value]) => ` ${escaped(name)}="${escaped(value)}"`).join("");
  };

  // `above` tells of the parent: whether it hides its text, and whether that is already marked.
  const writeNode = (node, above) => {
    const type = read(node, "nodeType");
    if (type === Node.ELEMENT_NODE && !ask(node, "matches", SKIPPED)) writeElement(node, above);
    if (type !== Node.TEXT_NODE) return;
    const text = node.parentNode.localName === "script" ? node.data.replaceAll("</", "< /") : escaped(node.data);
    write(above.isTextHidden && !above.isMarked && text.trim() ? `<span hidden>${text}</span>` : text);
  };

  const writeFrame = (frame, isHidden, below) => {
    if (!frame.contentDocument?.body) {
      write(`<iframe${attributesOf(frame, isHidden)}></iframe>`);
      const isLarge = Math.min(frame.clientWidth, frame.clientHeight) >= SMALLEST_FRAME_PIXELS;
      if (isLarge && !isHidden) unreadFrames.push(frame.src);
      return;
    }
    // It stays among the page's links, but not as a frame, which a reader would take for missing content.
    if (frame.src) write(`<area href="${escaped(frame.src)}" alt="frame ${escaped(frame.title || frame.name)}">`);
    write(`<div${isHidden ? " hidden" : ""}>`);
    for (const child of frame.contentDocument.body.childNodes) writeNode(child, below);
    write("</div>");
  };

  const writeElement = (element, above) => {
    if (room <= 0) return;
    const tag = read(element, "localName");
    const style = getComputedStyle(element);
    const isJudged = !ask(element, "matches", NOT_TEXT);
    const isTextHidden = isJudged && hidesText(style);
    const startsHiding = isTextHidden && !above.isMarked && !showsText(element, style);
    // Formulas keep their source in an invisible <math>, beside what is drawn.
    const isHidden =
      isJudged && (startsHiding || hidesBox(element, style)) && !ask(element, "querySelector", ":scope > math");
    const below = { isTextHidden, isMarked: isTextHidden && (above.isMarked || startsHiding) };

    if (tag === "iframe" || tag === "frame") return writeFrame(element, isHidden, below);
    // A reader can't know that a custom element is a block, and a parser would drop the text in a frameset.
    const isCustomBlock = isJudged && tag.includes("-") && /^(?:block|flex|grid|flow-root)/.test(style.display);
    const name = tag === "frameset" ? "div" : tag;
    write(`${isCustomBlock ? "<div>" : ""}<${name}${attributesOf(element, isHidden)}>${tag === "pre" ? "\n" : ""}`);
    if (tag === "head" && document.querySelector("base[href]")) write(`<base href="${escaped(document.baseURI)}">`);
    // RFC 8631. It tells the reader that the page is a reference, none of which is clutter.
    for (const url of tag === "head" ? openApiUrls : []) write(`<link rel="service-desc" href="${escaped(url)}">`);
    for (const child of childrenOf(element)) writeNode(child, below);
    write(`${VOID.has(tag) ? "" : `</${name}>`}${isCustomBlock ? "</div>" : ""}`);
  };

  write("<!DOCTYPE html>");
  if (document.documentElement) writeElement(document.documentElement, {});
  return { html: parts.join("").toWellFormed(), isCut: room < 0, unreadFrames };
}
