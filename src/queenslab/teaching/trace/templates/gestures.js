// The pointer in the tree: a click chooses, a drag moves, and a pinch or Ctrl with the wheel zooms.
// A finger's drag and the plain wheel are the browser's own scrolling.

const LEAST_DRAG = 5; // pixels
let drag = null;
let pinch = null;

function pointOf({ clientX, clientY }) {
  const { left, top } = tree.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function zoomAt(wanted, point) {
  setZoom(wanted, point);
  drawTree(moment);
}

tree.onscroll = () => drawTree(moment);

// The nodes are drawn anew all the time, so events go to what lies beneath them.
const extent = byId("extent");
extent.onclick = (event) => {
  const node = !drag?.moved && nodeNearest(pointOf(event), moment.time);
  if (node) goTo(node.triedAt, { follow: false });
};
extent.onpointerdown = (event) => {
  const isMouse = event.pointerType === "mouse" && event.button === 0;
  drag = isMouse ? { x: event.clientX, y: event.clientY, left: tree.scrollLeft, top: tree.scrollTop } : null;
  if (drag) extent.setPointerCapture(event.pointerId);
};
extent.onpointermove = (event) => {
  if (!drag || !extent.hasPointerCapture(event.pointerId)) return;
  const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
  drag.moved ||= Math.hypot(across, down) > LEAST_DRAG;
  if (drag.moved) tree.scrollTo(drag.left - across, drag.top - down);
};

tree.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomAt(zoom * Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), pointOf(event));
}, { passive: false });

const spread = ([one, other]) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
tree.addEventListener("touchstart", ({ touches }) => {
  pinch = touches.length === 2 ? zoom / spread(touches) : null;
}, { passive: true });
tree.addEventListener("touchmove", (event) => {
  if (!pinch || event.touches.length !== 2) return;
  if (event.cancelable) event.preventDefault();
  const [[x1, y1], [x2, y2]] = [...event.touches].map(pointOf);
  zoomAt(pinch * spread(event.touches), [(x1 + x2) / 2, (y1 + y2) / 2]);
}, { passive: false });
