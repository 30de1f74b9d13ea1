// The answers that a goal allows: their words, colours, keys and buttons.

import { button, el } from "../lib/dom.js";
import { isSearch, session } from "../lib/session.js";

// Digits, then the letters that no other shortcut uses. Projects with more classes type the class.
const CLASS_KEYS = "1234567890abcdegikloqrtvwx";
const SEARCH_WORDS = { yes: "Relevant", no: "Not relevant" };

export function answerWords(answer) {
  if (answer === "skip") return "Skipped";
  return isSearch() ? (SEARCH_WORDS[answer] ?? answer) : answer;
}

export function tone(answer) {
  if (answer === "skip" || isSearch()) return `tone-${answer}`;
  const place = session.classes.indexOf(answer);
  return place < 0 ? "tone-accent" : `tone-class hue-${place % 10}`;
}

export const answerTag = (answer) =>
  el("span", { class: `tag ${tone(answer)}`, dir: "auto" }, answerWords(answer));

/** The answers that have a button, as {answer, label, key}. */
export function choices() {
  if (isSearch())
    return [
      { answer: "yes", label: "Yes", key: "y" },
      { answer: "no", label: "No", key: "n" },
    ];
  const { classes } = session.settings;
  if (classes.length > CLASS_KEYS.length) return [];
  const areDigits = classes.every((name) => /^\d$/.test(name));
  return classes.map((name, place) => ({
    answer: name,
    label: name,
    key: areDigits ? name : CLASS_KEYS[place],
  }));
}

export const keyButton = (label, key, onclick, attributes = {}) =>
  button(
    [el("bdi", {}, label), label !== key && el("kbd", { "aria-hidden": "true" }, key.toUpperCase())],
    onclick,
    { "aria-keyshortcuts": key, ...attributes },
  );

function typedAnswer(onAnswer, id) {
  const { classes } = session;
  const input = el("input", {
    required: true,
    autocomplete: "off",
    ...(session.settings.goal !== "regress"
      ? { list: id, "aria-label": "Class", placeholder: "Type a class" }
      : { "data-numeric": true, "aria-label": "Value", placeholder: "Type a number" }),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    onAnswer(input.value.trim(), event);
  };
  const node = el(
    "form",
    { onsubmit },
    input,
    el(
      "datalist",
      { id },
      classes.map((value) => el("option", { value })),
    ),
    el("button", { class: "answer tone-accent" }, "Save", el("kbd", { "aria-hidden": "true" }, "↵")),
  );
  return { node, input };
}

let made = 0;

/** Buttons for every answer, the keys that press them, and the box for goals whose answers are typed. */
export function answerControls(onAnswer, ...more) {
  const all = [...choices(), { answer: "skip", label: "Skip", key: "s" }];
  const typed = all.length === 1 ? typedAnswer(onAnswer, `classes-${made++}`) : null;
  const give = (answer) => (event) => onAnswer(answer, event);
  // Enter repeats while it is held on a button, and each repeat would be a click.
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  const node = el(
    "div",
    { class: "answers", role: "group", "aria-label": "Your answer", onkeydown },
    typed?.node,
    all.map(({ answer, label, key }) =>
      keyButton(label, key, give(answer), { class: `answer ${tone(answer)}` }),
    ),
    more,
  );
  return {
    node,
    input: typed?.input,
    keys: Object.fromEntries(all.map(({ answer, key }) => [key, give(answer)])),
    enable(open) {
      for (const control of node.querySelectorAll(".answer")) control.setAttribute("aria-disabled", !open);
    },
  };
}
