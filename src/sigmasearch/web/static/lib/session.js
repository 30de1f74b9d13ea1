// What every view needs to know: the project and who is judging.

import { expectProject, get } from "./api.js";

const REVIEWER = "sigmasearch-reviewer";

export const session = {
  name: "",
  shared: false,
  settings: null,
  classes: [], // Those of the settings, or else those that answers have used.
  // Each tab keeps its own reviewer; a new tab starts with the last name used in this browser.
  reviewer: sessionStorage.getItem(REVIEWER) ?? localStorage.getItem(REVIEWER) ?? "",
};

export async function loadProject() {
  const { identity, ...project } = await get("project");
  expectProject(identity);
  Object.assign(session, project);
}

export function setReviewer(name) {
  session.reviewer = name;
  for (const storage of [sessionStorage, localStorage]) storage.setItem(REVIEWER, name);
}

export const isSearch = () => session.settings.goal === "search";

/** Draw the current view again from what the server holds. */
export const redraw = () => dispatchEvent(new Event("redraw"));
