// The stepper's frame widget. `value` is HTML from stepper.py, which has escaped all text in it.

const MARGIN = 40; // pixels between the current instruction and the edge of the viewport

function render({ model, el }) {
  const getViewport = () => el.querySelector(".gocell-viewport");

  // Scrolls only the viewport: scrollIntoView would also scroll the notebook, and move the buttons.
  function revealInstruction() {
    const viewport = getViewport();
    const row = viewport.querySelector(".highlight").getBoundingClientRect();
    const { top, left } = viewport.getBoundingClientRect();
    if (row.top < top + MARGIN || row.bottom > top + viewport.clientHeight - MARGIN) {
      viewport.scrollTop += row.top - top - viewport.clientHeight / 3;
    }
    if (row.left < left || row.right > left + viewport.clientWidth) {
      viewport.scrollLeft += row.left - left - Math.max(0, viewport.clientWidth - row.width) / 2;
    }
  }

  function updateFrame() {
    const { scrollTop = 0, scrollLeft = 0 } = getViewport() ?? {};
    el.style.minHeight = `${el.offsetHeight}px`; // a shorter graph would make the notebook scroll
    el.innerHTML = model.get("value");
    getViewport().scrollTo(scrollLeft, scrollTop);
    revealInstruction();
  }

  model.on("change:value", updateFrame);
  updateFrame();
  const observer = new ResizeObserver(revealInstruction); // `el` has no size until it is attached
  observer.observe(el);
  return () => observer.disconnect();
}

export default { render };
