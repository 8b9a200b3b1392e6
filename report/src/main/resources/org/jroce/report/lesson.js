// Shows one step of a lesson at a time, and marks its packet in the ladder.
"use strict";

const steps = [...document.querySelectorAll("section.step")];
const arrows = [...document.querySelectorAll(".ladder [data-frame]")];
let shown = 0;

/** @param {number} index */
function showStep(index) {
  shown = Math.max(0, Math.min(index, steps.length - 1));
  steps.forEach((step, i) => step.toggleAttribute("hidden", i !== shown));
  const frame = steps[shown].getAttribute("data-frame");
  arrows.forEach((arrow) => arrow.classList.toggle("chosen", arrow.getAttribute("data-frame") === frame));
}

document.getElementById("back")?.addEventListener("click", () => showStep(shown - 1));
document.getElementById("next")?.addEventListener("click", () => showStep(shown + 1));
document.addEventListener("keydown", (event) => {
  showStep(shown + Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft"));
});
for (const arrow of arrows) {
  const frame = arrow.getAttribute("data-frame");
  arrow.addEventListener("click", () => showStep(steps.findIndex((step) => step.getAttribute("data-frame") === frame)));
}
showStep(0);
