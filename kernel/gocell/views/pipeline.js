// The front end of pipeline.py. Text enters the page only as text nodes, never as markup.
// A source range is [file, start, end, isWholeLine].

const VALUE = /(\bt\d+\b|%[\w.]+)/;
const CONTROL_KEYS = /^(Enter|Arrow.+)$/; // for the focused control, though JupyterLab has shortcuts on them

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function createMenu(label, onChoice) {
  const select = createElement("select", "");
  select.ariaLabel = label;
  select.onchange = () => onChoice(select.value);
  return select;
}

function updateMenu(select, options, current) {
  select.replaceChildren(...[...new Set([...options, current])].map((text) => new Option(text, text)));
  select.value = current;
}

function createButton(text, label, onClick) {
  const node = createElement("button", "", text);
  node.ariaLabel = node.title = label;
  node.onclick = onClick;
  return node;
}

function hasVisibleSelection(body) {
  const isVisible = ({ offsetTop }) => offsetTop >= body.scrollTop && offsetTop < body.scrollTop + body.clientHeight;
  return [...body.querySelectorAll(".lit")].some(isVisible);
}

function scrollToSelection(body) {
  const first = body.querySelector(".lit");
  if (first) body.scrollTop = first.offsetTop - body.clientHeight / 3;
}

const contains = (outer, inner) => outer[0] === inner[0] && outer[1] <= inner[1] && inner[2] <= outer[2];
const overlaps = (a, b) => a[0] === b[0] && a[1] < b[2] && b[1] < a[2];

// The panes and their controls are created once and then updated, so they keep their focus and scroll offsets.
function render({ model, el }) {
  let selected = null; // a source range
  const ranges = new WeakMap(); // of each node that can be highlighted

  function setTrait(name, value) {
    model.set(name, value);
    model.save_changes();
  }

  // Returns the range of the smallest expression or statement that contains `range`.
  function findEnclosingRange(range) {
    const enclosing = model.get("content").nodes.filter((node) => contains(node, range));
    return enclosing.reduce((a, b) => (b[2] - b[1] <= a[2] - a[1] ? b : a), enclosing[0] ?? range);
  }

  function highlightSelection(body) {
    for (const node of body.querySelectorAll(".placed")) {
      const range = ranges.get(node);
      const isHighlighted = selected && (range[3] ? overlaps(selected, range) : contains(selected, range));
      node.classList.toggle("lit", Boolean(isHighlighted));
    }
  }

  function attachRange(node, range) {
    if (!range) return node;
    ranges.set(node, range);
    node.classList.add("placed");
    node.onclick = () => {
      selected = range[3] ? range : findEnclosingRange(range);
      for (const { body } of panes) {
        highlightSelection(body);
        if (!body.contains(node)) scrollToSelection(body);
      }
    };
    return node;
  }

  function createSpan(text, style) {
    const parts = text.split(VALUE).map((part, index) => (index % 2 ? createElement("span", "value", part) : part));
    const node = createElement("span", "", ...parts);
    node.style.cssText = model.get("content").styles[style] ?? "";
    return node;
  }

  function createPane(...controls) {
    const body = createElement("pre", "");
    body.addEventListener("click", ({ target }) => {
      const name = target.classList.contains("value") && target.textContent;
      for (const value of el.querySelectorAll(".value")) {
        value.classList.toggle("same", body.contains(value) && value.textContent === name);
      }
    });
    return { body, section: createElement("section", "", createElement("header", "", ...controls), body) };
  }

  // Replaces the pane's rows if `items` changed. It scrolls only to keep a visible selection visible.
  function updateBody(pane, items, createNode) {
    const serializedItems = JSON.stringify(items);
    if (serializedItems === pane.serializedItems) return;
    pane.serializedItems = serializedItems;
    const { body } = pane;
    const { scrollTop, scrollLeft } = body;
    const followsSelection = hasVisibleSelection(body) || !body.querySelector(".lit");
    body.replaceChildren(...items.map(createNode));
    body.scrollTo(scrollLeft, scrollTop);
    highlightSelection(body);
    if (followsSelection && !hasVisibleSelection(body)) scrollToSelection(body);
  }

  function createSourcePane() {
    const menu = createMenu("function", (name) => setTrait("function", name));
    const pane = createPane(menu);
    pane.update = ({ source }) => {
      updateMenu(menu, model.get("functions"), model.get("function"));
      updateBody(pane, source, ([range, text, style]) => attachRange(createSpan(text, style), range));
    };
    return pane;
  }

  function createStagePane(index) {
    const chooseStage = (name) => name && setTrait("chosen", model.get("chosen").with(index, name));
    // Relative to `chosen`, which is ahead of `content` while the kernel is busy.
    const getAdjacentStage = (offset) => {
      const { stages } = model.get("content");
      return stages[stages.indexOf(model.get("chosen")[index]) + offset];
    };
    const previous = createButton("◀", "previous stage", () => chooseStage(getAdjacentStage(-1)));
    const next = createButton("▶", "next stage", () => chooseStage(getAdjacentStage(1)));
    const menu = createMenu("stage", chooseStage);
    const pane = createPane(previous, next, menu);
    const createRow = ([range, spans]) => attachRange(createElement("div", "", ...spans.map((each) => createSpan(...each)), " "), range);
    pane.update = ({ stages, panes }) => {
      // Not `disabled`, which would take the keyboard focus from the button.
      previous.ariaDisabled = !getAdjacentStage(-1);
      next.ariaDisabled = !getAdjacentStage(1);
      updateMenu(menu, stages, model.get("chosen")[index]);
      updateBody(pane, panes[index].rows, createRow);
    };
    return pane;
  }

  const panes = [createSourcePane(), ...model.get("chosen").map((_, index) => createStagePane(index))];
  const root = createElement("div", "gocell-pipeline", ...panes.map(({ section }) => section));
  root.onkeydown = (event) => {
    const hasModifier = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (CONTROL_KEYS.test(event.key) && !hasModifier) event.stopPropagation();
  };
  el.replaceChildren(root);

  const update = () => panes.forEach((pane) => pane.update(model.get("content")));
  model.on("change:content", update);
  update();
}

export default { render };
