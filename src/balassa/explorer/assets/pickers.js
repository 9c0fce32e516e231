// The dataset, series and year pickers. A change reloads the page at the visible chart.
"use strict";

for (const picker of document.querySelectorAll(".pickers select")) {
  let isStepping = false;
  const applySelection = () => {
    if (picker.selectedOptions[0].defaultSelected) return;
    const url = new URL(location);
    url.searchParams.set(picker.name, picker.value);
    const visibleCard = [...document.querySelectorAll("figure")].find(card => card.getBoundingClientRect().bottom > 200);
    url.hash = scrollY > 300 && visibleCard ? visibleCard.id : "";
    location.href = url;
  };
  // Each arrow key fires a change event, so keyboard changes apply only on Enter or blur.
  picker.onkeydown = event => {
    isStepping = event.key !== "Enter";
    if (!isStepping) applySelection();
  };
  picker.onkeyup = () => { isStepping = false; };
  picker.onchange = () => isStepping || applySelection();
  picker.onblur = () => document.hasFocus() && applySelection();
  // After back navigation, restore this page's option instead of the last one selected.
  addEventListener("pageshow", () => { picker.value = picker.querySelector("[selected]").value; });
}
