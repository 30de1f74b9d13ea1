// How the review is going, and whether it can stop.

import { get } from "../lib/api.js";
import { card, el, muted, put, table } from "../lib/dom.js";
import { count, interval, percent, plural, roughly } from "../lib/format.js";
import { isSearch, session } from "../lib/session.js";
import { withActivity } from "../parts/activity.js";
import { tone } from "../parts/answers.js";
import { hitCurve, shareBar } from "../parts/charts.js";
import { figures } from "../parts/figures.js";
import { stoppingCard } from "../parts/stopping.js";

function headline(status, { recent_read: read, recent_hits: hits }) {
  const left = status.stopping?.reading_left;
  return figures(
    isSearch() && ["relevant", count(status.relevant), "tone-yes"],
    [`judged, of ${count(status.items)}`, count(status.judged)],
    ["skipped", count(status.skipped)],
    isSearch() && read > 0 && [`relevant in the last ${count(read)}`, percent(hits / read)],
    left > 0 && ["left to read (estimate)", `≈ ${roughly(left)}`],
  );
}

const curveCard = (status, progress) =>
  card(
    "Relevant items found",
    progress.read
      ? hitCurve(progress, status.relevant / status.items)
      : muted("The curve starts with your first answer."),
    status.origins.imported > 0 &&
      muted(`The curve leaves out ${plural(status.origins.imported, "imported decision")}.`),
  );

function sharesCard({ shares, counts, stopping }) {
  const { classes } = session;
  const audited = stopping?.shares;
  const estimates = classes.map((name) => shares?.[name] ?? 0);
  const most = Math.max(...estimates, ...(audited ?? []).map(({ high }) => high)) || 1;
  const rows = classes.map((name, place) => [
    name,
    shareBar(estimates[place], audited?.[place], most, tone(name)),
    shares ? percent(estimates[place], 1) : "–",
    ...(audited ? [interval(audited[place])] : []),
    count(counts[name] ?? 0),
  ]);
  return card(
    "Class shares",
    table(["Class", "", "Model’s estimate", ...(audited ? ["Audit’s 95% interval"] : []), "Judged"], rows, {
      class: "numbers shares",
    }),
    muted(
      "The bars are the model’s estimates, which carry no guarantee. ",
      audited ? "The whiskers come from the random audit alone." : "A random audit adds intervals that do.",
    ),
  );
}

function reviewersCard({ reviewers, conflicts }) {
  const rows = Object.entries(reviewers).map(([name, decisions]) => [name || "(no name)", count(decisions)]);
  return (
    rows.length > 1 &&
    card(
      "Reviewers",
      table(["Name", "Decisions"], rows, { class: "numbers" }),
      conflicts > 0 &&
        muted(`Reviewers disagree on ${plural(conflicts, "item")}. The latest decision counts.`),
    )
  );
}

export async function progressView(root) {
  const page = el("div", { class: "page" });
  put(root, page);
  const asked = Promise.all([get("status"), get("progress")]);
  const [status, progress] = await withActivity(asked, "Working out the estimates…", (node) =>
    put(page, node),
  );
  put(
    page,
    el("h1", {}, "Progress"),
    headline(status, progress),
    isSearch() && curveCard(status, progress),
    session.classes.length > 0 && sharesCard(status),
    stoppingCard(status),
    reviewersCard(status),
  );
}
