"""The first pass: the page's tree becomes plain, visible content, with its posts marked."""
