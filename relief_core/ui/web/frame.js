// Plotly would take a swipe for a zoom. Without the touch it lets the page scroll, and a tap still
// reaches it as a click.
window.keepSwipesFromCharts ??= (event) => {
  if (event.target.closest?.(".draglayer")) event.stopPropagation();
};
addEventListener("touchstart", window.keepSwipesFromCharts, true);
