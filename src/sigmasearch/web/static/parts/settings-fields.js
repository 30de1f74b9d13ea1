// The fields that both creating a project and changing its settings ask for. Each is {node, value()}.

import { el, field, option } from "../lib/dom.js";

const tidied = (parts) => parts.map((part) => part.trim()).filter(Boolean);

function textField(label, hint, initial = "", rows = 0) {
  const box = rows
    ? el("textarea", { rows, dir: "auto" }, initial)
    : el("input", { value: initial, dir: "auto" });
  return { node: field(label, box, hint), value: () => box.value.trim() };
}

export function linesField(label, initial = []) {
  const { node, value } = textField(
    label,
    "One on each line.",
    initial.join("\n"),
    Math.max(3, initial.length),
  );
  return { node, value: () => tidied(value().split("\n")) };
}

/** A project needs two classes or more, so a single line is taken apart at its commas. */
export function classesField() {
  const { node, value } = linesField("Classes");
  return { node, value: () => (value().length === 1 ? tidied(value()[0].split(",")) : value()) };
}

export function wordsField(label, initial = []) {
  const { node, value } = textField(
    label,
    "Separate them with commas. random* matches any ending.",
    initial.join(", "),
    2,
  );
  return { node, value: () => tidied(value().split(/[,\n]/)) };
}

export function switchField(label, hint, initial, [off, on] = [false, true]) {
  const node = option({ checked: initial === on }, label, hint);
  return { node, value: () => (node.control.checked ? on : off) };
}

export const criteriaField = (initial) =>
  textField("Criteria", "What decides an answer. It stays beside every item.", initial, 4);

export const queryField = (initial) =>
  textField(
    "What you are looking for, in a sentence",
    "Optional. It guides the first picks among texts.",
    initial,
  );

export const screenersField = (initial) =>
  switchField(
    "Two people judge each item",
    "Neither sees the other’s answer until both have given one.",
    initial,
    [1, 2],
  );

export const fullTextField = (initial) =>
  switchField(
    "Read the full texts afterwards",
    "Adds “Maybe”, PDFs, reasons for exclusion and the PRISMA diagram.",
    initial,
  );

export const valuesOf = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, { value }]) => [name, value()]));
