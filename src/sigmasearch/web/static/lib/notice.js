// Banners. A warning, or one about lost work, stays until the person deals with it; others go at the next success.

import { button, byId, el, paragraph, strong } from "./dom.js";

function banner(headline, error, retry, attributes) {
  const again = () => {
    node.remove();
    retry();
  };
  const node = el(
    "div",
    { role: "alert", ...attributes },
    paragraph(strong(headline), " ", error.message),
    retry && button("Try again", again),
    button("Close", () => node.remove()),
  );
  byId("notices").append(node);
}

export function clearNotice() {
  byId("notices").querySelector(".passing")?.remove();
}

export function showFailure(headline, error, retry) {
  clearNotice();
  banner(headline, error, retry, { class: "passing" });
}

/** For a save that failed after the person had moved on. */
export const showLoss = (headline, error, retry) => banner(headline, error, retry, {});

/** For something that the server did, but not quite as one would expect. The same words are shown once. */
export function showWarning(message) {
  if ([...byId("notices").children].some((node) => node.dataset.warning === message)) return;
  banner("Warning:", { message }, null, { "data-warning": message });
}

/** A click handler that runs once at a time and shows its failure under `headline`. */
export function attempt(headline, action) {
  let running = false;
  return async (...given) => {
    if (running) return;
    running = true;
    try {
      await action(...given);
      clearNotice();
    } catch (error) {
      showFailure(headline, error);
    } finally {
      running = false;
    }
  };
}
