// What one file was taken for, and the person's say in it: its role, its columns and its decisions.

import {
  button,
  columns,
  el,
  field,
  muted,
  option,
  paragraph,
  put,
  row,
  select,
  small,
  stack,
  strong,
  tag,
} from "../lib/dom.js";
import { count, plural, shorten } from "../lib/format.js";
import { byReviewer, joined } from "./item.js";
import { problemBox } from "./problem.js";
import { inPageWords, optionLabel, readingOptions, ROLES } from "./reading-options.js";

const ROLE_CHOICES = [...Object.entries(ROLES), ["named", "Images a table names"]];
const WHOLE_FILE = [
  ["", "Not judged yet"],
  ["yes screening", "Relevant"],
  ["no screening", "Not relevant"],
  ["maybe screening", "Maybe"],
  ["yes full-text", "Included after reading the full text"],
  ["no full-text", "Excluded after reading the full text"],
];
const MOST_COLUMNS = 24;

function columnTags(uses) {
  const all = Object.entries(uses).sort(([, one], [, other]) => Boolean(other) - Boolean(one));
  const tagFor = ([name, use]) =>
    use ? tag([el("bdi", {}, shorten(name, 40)), ` → ${use}`], "tone-accent") : tag(shorten(name, 40));
  const more = all.length - MOST_COLUMNS;
  return (
    all.length > 0 &&
    el(
      "p",
      { class: "row words" },
      all.slice(0, MOST_COLUMNS).map(tagFor),
      more > 0 && small(`and ${count(more)} more`),
    )
  );
}

export class FileReading {
  #chosenRole = null;
  #acceptedOffer = null;
  #sharedColumns = new Set();

  /** `onChange` is called whenever the file should be read differently. */
  constructor(name, onChange) {
    this.name = name;
    this.onChange = onChange;
    this.role = select(ROLE_CHOICES, "records", {
      "aria-label": `What ${name} holds`,
      onchange: () => {
        this.#chosenRole = this.role.value;
        this.#acceptedOffer = null;
        this.#sharedColumns.clear();
        put(this.findings);
        onChange();
      },
    });
    this.wholeFile = select(WHOLE_FILE, "");
    this.options = readingOptions(onChange, [
      el("h3", {}, "Decisions"),
      columns(field("Every record in this file is", this.wholeFile)),
    ]);
    this.findings = stack();
    this.node = el("div", { class: "stack reading-of-file" }, this.findings, this.options.node);
  }

  /** The file as the server takes it, or null for pictures, which a table brings in by naming them. */
  request() {
    if (this.#chosenRole === "named") return null;
    const [allDecided, stage] = this.wholeFile.value.split(" ");
    const options = this.options.values();
    if (this.#sharedColumns.size)
      options.shared_columns = [...new Set([...this.#sharedColumns, ...(options.shared_columns ?? [])])];
    return {
      name: this.name,
      role: this.#chosenRole,
      options,
      decisions: this.#acceptedOffer,
      all_decided: allDecided || null,
      stage,
    };
  }

  /** Show the server's preview of the file. */
  show({ role, format, rows, columns: uses, offers, likely_shared: likelyShared, problem, choice }) {
    if (role) this.role.value = role;
    const focused = this.findings.contains(document.activeElement) && document.activeElement.value;
    const mentioned = this.options.markMentioned(problem);
    put(
      this.findings,
      format && muted(joined(format, plural(rows, role === "edges" ? "link" : "record"))),
      columnTags(uses),
      offers.map((offer) => this.#decisionsBox(offer)),
      [...new Set([...this.#sharedColumns, ...likelyShared])]
        .sort()
        .map((column) => this.#sharingBox(column)),
      choice?.candidates.length
        ? this.#question(problem, choice)
        : problem && this.#failure(problem, mentioned),
    );
    [...this.findings.querySelectorAll("input")].find(({ value }) => value === focused)?.focus();
  }

  #decisionsBox({ name, description, counts, reviewers }) {
    const onchange = ({ target }) => {
      this.#acceptedOffer = target.checked ? name : null;
      this.onChange();
    };
    const tallies = Object.entries(counts)
      .slice(0, 8)
      .map(([answer, times]) => `${count(times)} ${answer}`);
    const people = reviewers.filter(Boolean).join(", ");
    return option(
      { value: name, checked: name === this.#acceptedOffer, onchange },
      `Import the decisions in “${name}”`,
      joined(description, tallies.join(", "), byReviewer(people)),
    );
  }

  #sharingBox(column) {
    const onchange = ({ target }) => {
      this.#sharedColumns[target.checked ? "add" : "delete"](column);
      this.onChange();
    };
    return option(
      { value: column, checked: this.#sharedColumns.has(column), onchange },
      `Link the items that have the same “${column}”`,
      "A value that few items share counts for much, and a common one for little.",
    );
  }

  #question(message, { option: name, candidates }) {
    const choose = (value) => () => {
      this.options.pick(name, value);
      this.onChange();
    };
    return el(
      "div",
      { class: "callout stack", role: "group", "aria-label": optionLabel(name) },
      strong(`${optionLabel(name)}: which is it?`),
      paragraph(inPageWords(message.replace(/ Choose from .*/s, ""))),
      row(candidates.map((column) => button(column, choose(column)))),
    );
  }

  #failure(message, control) {
    const reveal = () => {
      this.options.node.open = true;
      control.focus();
    };
    return problemBox(
      "This file cannot be read as it is.",
      message,
      control && button("Go to the reading options", reveal),
    );
  }
}
