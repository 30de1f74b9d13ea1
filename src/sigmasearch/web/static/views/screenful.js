// A screenful of pictures at once, sorted by the model's guess, for the person to correct and confirm.

import { get, post, record } from "../lib/api.js";
import { button, el, link, muted, put, row, small, strong } from "../lib/dom.js";
import { count, plural, shorten } from "../lib/format.js";
import { listen } from "../lib/keys.js";
import { attempt, showFailure } from "../lib/notice.js";
import { Pace } from "../lib/pace.js";
import { goTo, redraw, session } from "../lib/session.js";
import { withActivity } from "../parts/activity.js";
import { answerControls } from "../parts/answer-controls.js";
import { answerWords, SKIP, tone } from "../parts/answers.js";
import { finished } from "../parts/desk.js";
import { imageAddress, itemName } from "../parts/item.js";
import { stageTabs } from "../parts/stage-tabs.js";
import { stoppingCue } from "../parts/stopping.js";

const PICTURES = 24;

class Screenful {
  items = [];
  answers = new Map(); // By id. A picture without one stays open.
  selected = new Set();
  unseen = new Set(); // The ids of pictures that have not been on the screen yet.
  saved = []; // The entries of the screenful before, for Undo.

  constructor(signal) {
    this.top = el("div");
    this.groups = el("div", { class: "page wide" });
    this.last = el("p", { class: "muted", role: "status" });
    this.reading = el("div", { class: "reading", tabindex: -1 }, this.groups);
    this.controls = answerControls("screening", ({ answer }) => this.move(answer));
    this.confirmButton = button(
      "",
      (event) => this.pace.admits(event) && this.isChecked() && this.confirm(),
      {
        class: "primary",
      },
    );
    this.undoButton = button("Undo the last screenful", (event) => this.pace.admits(event) && this.undo(), {
      class: "quiet",
      hidden: true,
    });
    const bar = el(
      "div",
      { class: "bar" },
      this.controls.node,
      el("div", { class: "row apart confirming" }, this.last, row(this.undoButton, this.confirmButton)),
    );
    this.node = el("div", { class: "judge", "data-view": "screenful" }, this.top, this.reading, bar);
    this.pace = new Pace((open) => this.node.toggleAttribute("data-ready", open));
    const noteSeen = (changes) => {
      for (const { target, isIntersecting } of changes)
        if (isIntersecting) this.unseen.delete(target.dataset.id);
    };
    this.watcher = new IntersectionObserver(noteSeen, { root: this.reading, threshold: 0.7 });
    listen(document, this.controls.keys, signal);
  }

  async load() {
    const show = (node) => put(this.groups, node);
    this.items = await withActivity(
      post("next", { count: PICTURES, reviewer: session.reviewer }),
      "Choosing the pictures…",
      show,
    );
    // The audit's draws must be judged without the model's opinion.
    const picked = this.items.filter(({ origin }) => origin !== "audited");
    const predictions = picked.length ? await get("predictions", { id: picked.map(({ id }) => id) }) : {};
    const guesses = Object.entries(predictions).map(([id, { answer }]) => [id, answer]);
    this.answers = new Map(guesses.filter(([, guess]) => guess));
    this.unseen = new Set(this.answers.keys());
    this.selected.clear();
    this.draw();
    this.reading.scrollTop = 0;
    await Promise.allSettled([...this.groups.querySelectorAll("img")].map((image) => image.decode()));
    this.pace.openAfterPaint();
    const status = await get("status", { estimates: false });
    put(this.top, stageTabs("screenful", status), stoppingCue(status));
    put(this.last, `${count(status.judged)} judged of ${plural(status.items, "item")}`);
  }

  tile(item) {
    const toggle = ({ currentTarget }) => {
      if (!this.selected.delete(item.id)) this.selected.add(item.id);
      currentTarget.setAttribute("aria-pressed", this.selected.has(item.id));
    };
    const content = item.has_image
      ? el("img", { src: imageAddress(item.id), alt: itemName(item) })
      : shorten(itemName(item), 60);
    return button(content, toggle, {
      class: "tile",
      title: itemName(item),
      "data-id": item.id,
      "aria-pressed": "false",
    });
  }

  draw() {
    const groupFor = (answer) => {
      const members = this.items.filter(({ id }) => this.answers.get(id) === answer);
      const name = answer ? answerWords(answer) : "No answer yet";
      return (
        members.length > 0 &&
        el(
          "section",
          { class: `tiles ${tone(answer ?? SKIP.answer)}`, "aria-label": name },
          el("h2", { dir: "auto" }, name, " ", small(plural(members.length, "picture"))),
          members.map((item) => this.tile(item)),
        )
      );
    };
    put(
      this.groups,
      this.items.length
        ? [
            muted("Select the pictures that are in the wrong place, and press their answer. Then confirm."),
            el("div", { class: "tile-groups" }, [undefined, ...session.classes, SKIP.answer].map(groupFor)),
          ]
        : finished("Nothing left to judge", "The results are ready to ", link("export", "export"), "."),
    );
    this.watcher.disconnect();
    for (const tile of this.tiles()) this.watcher.observe(tile);
    put(this.confirmButton, `Confirm ${plural(this.answers.size, "answer")}`).disabled = !this.answers.size;
    this.reading.focus({ preventScroll: true });
  }

  tiles() {
    return [...this.groups.querySelectorAll(".tile")];
  }

  /** Whether every answer is one that the person has seen and not objected to. If not, say what is left. */
  isChecked() {
    const firstUnseen = this.tiles().find(({ dataset }) => this.unseen.has(dataset.id));
    if (this.selected.size) put(this.last, strong("Press the answer for the selected pictures first."));
    else if (firstUnseen) {
      put(this.last, strong("Check these too, then confirm."));
      firstUnseen.scrollIntoView({ block: "start" });
      this.pace.openAfterPaint();
    }
    return !this.selected.size && !firstUnseen;
  }

  move(answer) {
    for (const id of this.selected) this.answers.set(id, answer);
    this.selected.clear();
    this.draw();
  }

  /** Write, and then show whatever is open now. */
  async write(send) {
    this.pace.close();
    try {
      await send();
    } catch (error) {
      this.pace.openAfterPaint();
      throw error;
    }
    this.undoButton.hidden = !this.saved.length;
    this.load().catch((error) => showFailure("The next pictures could not be fetched.", error, redraw));
  }

  confirm = attempt("Your answers were not saved.", () =>
    this.write(async () => {
      const content = { answers: Object.fromEntries(this.answers), reviewer: session.reviewer };
      this.saved = (await post("answers/many", content)).entries;
    }),
  );

  undo = attempt("The screenful was not undone.", () =>
    this.write(async () => {
      await record("undo/many", {
        numbers: this.saved.map(({ number }) => number),
        reviewer: session.reviewer,
      });
      this.saved = [];
    }),
  );
}

export async function screenfulView(root, signal) {
  if (!session.settings.classes.length) return goTo("judge");
  const screenful = new Screenful(signal);
  put(root, screenful.node);
  await screenful.load();
}
