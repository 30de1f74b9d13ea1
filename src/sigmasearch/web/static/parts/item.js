// One item, in full or as a line of a list.

import { address } from "../lib/api.js";
import { el, muted, quote, small, tag } from "../lib/dom.js";
import { plural, shorten } from "../lib/format.js";
import { highlighted, wholeWords } from "../lib/highlight.js";
import { session } from "../lib/session.js";
import { answerTag } from "./answers.js";

const BYLINE = /^(authors?|year|journal|from|date)$/i;
const TINY_PIXELS = 64;
const LARGE_PIXELS = 352;

let fieldsOpen = false; // Whoever opened them for one item wants them for the next.

const nameAmong = (fields = {}) => Object.entries(fields).find(([column]) => /^name$/i.test(column))?.[1];

export const itemName = ({ id, title, fields }) =>
  title || nameAmong(fields) || (/\p{L}/u.test(id) ? id : `Item ${id}`);

export const imageAddress = (id) => address("image", { id });

export const byReviewer = (reviewer) => (reviewer ? `by ${reviewer}` : "");

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

function picture(item) {
  const onload = ({ target }) => {
    target.classList.toggle("tiny", target.naturalWidth <= TINY_PIXELS);
    target.classList.toggle("large", target.naturalWidth > LARGE_PIXELS);
  };
  return el("img", { src: imageAddress(item.id), alt: `The image of ${itemName(item)}`, onload });
}

function fieldList(item) {
  const shown = [item.id, item.title, item.text];
  const pairs = Object.entries(item.fields).filter(
    ([, value]) => value && !(shown.includes(value) && value.length > 20),
  );
  if (!pairs.length) return null;
  return el(
    "dl",
    { class: "fields" },
    pairs.map(([name, value]) => [
      el("dt", { dir: "auto" }, name),
      el("dd", { class: "as-typed", dir: "auto" }, value),
    ]),
  );
}

/** Who wrote it, when and where, from the fields that have the usual names. */
const byline = (fields) =>
  Object.entries(fields)
    .filter(([name]) => BYLINE.test(name))
    .map(([, value]) => shorten(value, 80));

const earlierEntry = (entry, stands) =>
  el(
    "p",
    { class: "row" },
    stands && entry.answer ? answerTag(entry.answer, entry.stage) : tag("Note"),
    small(joined(stands && entry.reason, entry.kind === "resolve" && "resolved", byReviewer(entry.reviewer))),
    entry.note && quote(entry.note),
  );

/** The answers that stand and every note, also those of answers that were changed since, oldest first. */
function earlierEntries({ entries, notes }, shownElsewhere) {
  const numbers = (some) => new Set(some.map(({ number }) => number));
  const [standing, hidden] = [numbers(entries), numbers(shownElsewhere)];
  const lines = [...entries, ...notes.filter(({ number }) => !standing.has(number))]
    .filter(({ number }) => !hidden.has(number))
    .sort((one, other) => one.number - other.number)
    .map((entry) => earlierEntry(entry, standing.has(entry.number)));
  return el("div", { class: "stack entries" }, lines);
}

/** The team's words for and against an item. The longer phrase wins, so "not randomised" beats "randomised". */
function teamWords() {
  const { include_words: include, exclude_words: exclude } = session.settings;
  return [...include.map((phrase) => [phrase, "include"]), ...exclude.map((phrase) => [phrase, "exclude"])]
    .sort(([one], [other]) => other.length - one.length)
    .map(([phrase, kind]) => ({ pattern: wholeWords(phrase), kind }));
}

/** Entries in `shownElsewhere` are left out, and `attachment` goes under the heading. */
export function itemBody(item, shownElsewhere = [], attachment = null) {
  const fields = fieldList(item);
  const copies = item.copies.length > 0 && plural(item.copies.length, "duplicate");
  const words = teamWords();
  const ontoggle = (event) => (fieldsOpen = event.target.open);
  const allFields =
    fields && el("details", { open: fieldsOpen, ontoggle }, el("summary", {}, "All fields"), fields);
  const onlyAnId =
    !item.title && muted("This item has only an id and its links. Look it up in your own records.");
  return el(
    "article",
    { class: "item stack", "data-id": item.id },
    el("h1", { dir: "auto" }, highlighted(itemName(item), words)),
    muted(
      joined(
        ...(item.text ? byline(item.fields) : []),
        (item.title || nameAmong(item.fields)) && `Id ${item.id}`,
        item.source,
        copies,
        item.text_from && `Abstract from ${item.text_from}`,
      ),
    ),
    attachment,
    item.has_image && picture(item),
    item.text && el("p", { class: "text as-typed", dir: "auto" }, highlighted(item.text, words)),
    item.text || item.has_image ? allFields : (fields ?? onlyAnId),
    earlierEntries(item, shownElsewhere),
  );
}

/** A line that opens the item. `lines` go under its name, and `mark` at its end. */
export function itemLine({ id, title, fields, has_image }, mark, onclick, ...lines) {
  return el(
    "li",
    {},
    el(
      "button",
      { type: "button", class: "entry", "data-id": id, onclick },
      has_image && el("img", { src: imageAddress(id), alt: "", loading: "lazy" }),
      el(
        "span",
        { class: "lines" },
        el("strong", { dir: "auto" }, shorten(itemName({ id, title, fields }), 240)),
        lines.map((line) => line && el("small", { dir: "auto" }, line)),
      ),
      mark,
    ),
  );
}

/** A list of lines that the arrow keys move through. */
export function itemList() {
  const onkeydown = (event) => {
    const line = event.target.closest("li");
    const other = { ArrowDown: line?.nextElementSibling, ArrowUp: line?.previousElementSibling }[event.key];
    if (!other) return;
    event.preventDefault();
    other.querySelector("button").focus();
  };
  return el("ul", { class: "list", onkeydown });
}

/** Put the focus back on an item's line after the list was drawn again. */
export const focusLine = (list, id) =>
  [...list.querySelectorAll("button")].find((line) => line.dataset.id === id)?.focus();
