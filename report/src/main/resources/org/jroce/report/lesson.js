// Shows one step of a lesson at a time. On a page from the server, it also says which packet the harm buttons are for.
"use strict";

const steps = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("section.step"))];
const rows = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".ladder [data-frame]"))];
const harmButtons = [.../** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("#harms button"))];
const plots = document.getElementById("history");
let shown = 0;

/**
 * What the student has folded or unfolded, by name. A harm loads a new page, and window.name outlasts that, also in a
 * file, where a browser may refuse storage.
 * @type {URLSearchParams}
 */
const folds = new window.URLSearchParams(window.name);

/** @param {string} selector */
function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {ParentNode} parent */
function applyFolds(parent) {
  for (const details of parent.querySelectorAll("details")) {
    const fold = folds.get(details.dataset.fold ?? "");
    details.open = fold === null ? details.open : fold === "open";
  }
}

/** @param {HTMLElement} step */
function fillInSources(step) {
  for (const details of step.querySelectorAll("details")) {
    for (const id of details.dataset.sources?.split(" ") ?? []) {
      details.append(/** @type {HTMLTemplateElement} */ (element(`#${id}`)).content.cloneNode(true));
    }
    delete details.dataset.sources;
  }
}

/** @param {HTMLElement} step */
function markTime(step) {
  if (plots) {
    step.querySelector(".history-here")?.append(plots);
    const share = Number(step.dataset.timeNs) / Number(plots.dataset.endNs);
    plots.querySelectorAll(".now").forEach((line) => line.setAttribute("transform", `translate(${1000 * share})`));
  }
}

/** @param {HTMLElement | undefined} row */
function offerHarms(row) {
  if (harmButtons.length > 0) {
    /** @type {HTMLInputElement} */ (element("#harms [name=frame]")).value = row?.dataset.frame ?? "";
    element("#harms output").textContent = row ? `Packet #${row.dataset.frame}:` : "Click a packet, and then:";
  }
  for (const button of harmButtons) {
    button.title = row ? (row.getAttribute(`data-no-${button.value}`) ?? "") : "This step has no packet.";
    button.setAttribute("aria-disabled", String(button.title !== ""));
  }
}

/**
 * Scrolls the ladder alone. scrollIntoView would move the page too.
 * @param {HTMLElement} row
 */
function reveal(row) {
  const list = element(".ladder ol");
  const top = row.offsetTop - list.scrollTop;
  if (top < row.offsetHeight || top > list.clientHeight - 2 * row.offsetHeight) {
    list.scrollTop = row.offsetTop - list.clientHeight / 3;
  }
}

/** @param {number} index */
function showStep(index) {
  steps[shown].hidden = true;
  shown = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[shown];
  step.hidden = false;
  applyFolds(step);
  fillInSources(step);
  markTime(step);
  element("#place").textContent = `Step ${shown + 1} of ${steps.length}, at ${step.dataset.time}`;

  const newest = Math.max(0, ...steps.slice(0, shown + 1).map((past) => Number(past.dataset.frame ?? 0)));
  const chosen = rows.find((row) => row.dataset.frame === step.dataset.frame);
  for (const row of rows) {
    row.classList.toggle("chosen", row === chosen);
    row.classList.toggle("future", Number(row.dataset.frame) > newest);
    // The ladder is one stop of the Tab key, and the arrow keys move within it.
    row.tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
  }
  if (chosen) {
    reveal(chosen);
  }
  // On a phone the lesson's text stands above the ladder, and would hide what the step has changed.
  if (shown > 0 && element("#packets").getBoundingClientRect().top > window.innerHeight / 2) {
    element("#packets").scrollIntoView();
  }
  offerHarms(chosen);
  window.history.replaceState(null, "", `#step=${shown + 1}`);
}

/** @param {string | null | undefined} frame */
function showFrame(frame) {
  showStep(steps.findIndex((step) => step.dataset.frame === frame));
}

function showStepOfAddress() {
  const wanted = new window.URLSearchParams(window.location.hash.slice(1));
  if (wanted.has("frame")) {
    showFrame(wanted.get("frame"));
    rows.find((row) => row.tabIndex === 0)?.focus({ preventScroll: true });
  } else {
    showStep((parseInt(wanted.get("step") ?? "") || 1) - 1);
  }
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key is one of the lesson's
 */
function obey(event) {
  const row = rows.findIndex((each) => each === event.target);
  const nextWithKey = steps.findIndex((step, index) => index > shown && step.dataset.key === event.key);
  const harm = harmButtons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key);
  if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
    showStep(shown + (event.key === "ArrowRight" ? 1 : -1));
  } else if (row >= 0 && ["ArrowUp", "ArrowDown", "Enter"].includes(event.key)) {
    const next = rows[row + Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp")] ?? rows[row];
    showFrame(next.dataset.frame);
    next.focus({ preventScroll: true });
  } else if (nextWithKey >= 0) {
    showStep(nextWithKey);
  } else if (harm) {
    harm.click();
  } else {
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const isForOthers = event.altKey || event.ctrlKey || event.metaKey || /** @type {Element} */ (event.target).matches?.("select");
  if (!isForOthers && obey(event)) {
    event.preventDefault();
  }
});
document.addEventListener("click", (event) => {
  const details = /** @type {Element} */ (event.target).closest("summary")?.closest("details");
  if (details?.dataset.fold) {
    folds.set(details.dataset.fold, details.open ? "closed" : "open");
    window.name = folds.toString();
  }
});
// A field and its bytes in the dump light up together.
document.addEventListener("pointerover", (event) => {
  const offset = /** @type {Element} */ (event.target).closest("[data-offset]")?.getAttribute("data-offset");
  for (const part of steps[shown].querySelectorAll("[data-offset]")) {
    part.classList.toggle("pointed", part.getAttribute("data-offset") === offset);
  }
});
for (const button of harmButtons) {
  button.addEventListener("click", (event) => {
    if (button.title) {
      event.preventDefault();
      element("#harms output").textContent = button.title;
    }
  });
}
element("#back").addEventListener("click", () => showStep(shown - 1));
element("#next").addEventListener("click", () => showStep(shown + 1));
rows.forEach((row) => row.addEventListener("click", () => showFrame(row.dataset.frame)));
window.addEventListener("hashchange", showStepOfAddress);
applyFolds(document);
showStepOfAddress();
