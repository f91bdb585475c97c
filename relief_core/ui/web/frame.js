// Two repairs to how charts take a pointer. Streamlit may run this script again on any page.

window.chartPointer ??= {
  // Plotly would take a swipe for a zoom. Without the touch it lets the page scroll, and a tap
  // still reaches it as a click.
  touchstart(event) {
    if (event.target.closest?.(".draglayer")) event.stopPropagation();
  },

  // Streamlit switches clicks off in a chart in which a range can be dragged. We want both.
  mousedown(event) {
    const layout = event.target.closest?.(".js-plotly-plot")?._fullLayout;
    if (layout?.dragmode === "select") layout.clickmode = "event+select";
  },
};
for (const [name, listener] of Object.entries(window.chartPointer)) {
  addEventListener(name, listener, true);
}
