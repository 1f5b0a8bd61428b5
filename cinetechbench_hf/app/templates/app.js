function randomId() {
  return crypto.getRandomValues(new Uint32Array(4)).reduce((all, n) => all + n.toString(16).padStart(8, 0), "");
}

// Where the page may store nothing, as in some frames, a visit lasts until it is loaded again.
function visitToken() {
  try { return (localStorage.cinetechbenchVisit ??= randomId()); } catch { return randomId(); }
}

const UNCHANGED = { __type__: "update" };

// Give a pane's views if they were drawn for its present revision. Otherwise leave them as they are.
function ifCurrent(drawn, revision, count) {
  return drawn?.revision === revision ? drawn.views : Array(count).fill(UNCHANGED);
}

// A text box's "input" event misses pasting and deleting, and its "change" event also follows the app's own changes.
function ifTyping(values) {
  return document.activeElement.matches("input, textarea") ? values : values.map(() => UNCHANGED);
}

function fileBox(element, props, trigger, upload, watch) {
  const input = element.querySelector("input");
  let held = [];
  const show = () => {
    // Just after a tab opens, Gradio may put back the initial value, which is not a list.
    if (Array.isArray(props.value)) held = props.value;
    else if (held.length) return choose(held);
    const named = held.filter((file) => file.sending || !input.multiple);
    element.querySelector(".chosen").textContent = named.map((f) => (f.sending ? `Sending ${f.name}…` : f.name)).join(" ");
  };
  const choose = (files) => { props.value = files; show(); trigger("input"); };
  const send = async (file) => {
    const limit_mb = Number(input.parentNode.dataset.limitMb);
    const sent = file.size <= limit_mb * 2 ** 20 && (await upload(file).catch(() => null));
    return { name: file.name, size: file.size, limit_mb, path: sent?.path ?? null };
  };
  input.addEventListener("change", async () => {
    const files = [...input.files], sending = randomId();
    input.value = "";
    if (!files.length) return;
    choose(files.map(({ name }) => ({ name, sending })));
    const sent = await Promise.all(files.map(send));
    if (!input.multiple && held[0]?.sending !== sending) return; // replaced or cleared meanwhile
    choose(sent);
    trigger("upload");
  });
  element.querySelector("button").addEventListener("click", () => choose([]));
  watch("value", show);
  show();
}

function follow(video) {
  const footage = video.closest(".footage");
  const shots = [...footage.querySelectorAll("[data-start]")];
  const now = shots.findLast((shot) => shot.dataset.start <= video.currentTime)?.dataset.start;
  for (const shot of shots) shot.classList.toggle("now", shot.dataset.start === now);
  footage.style.setProperty("--at", `${Math.min(100, (100 * video.currentTime) / footage.dataset.seconds)}%`);
}

// A video's events do not bubble, so they are caught on the way down.
for (const name of ["play", "seeked"]) {
  document.addEventListener(name, ({ target }) => {
    if (!target.closest?.(".footage")) return;
    const step = () => {
      follow(target);
      if (name === "play" && !target.paused && target.isConnected) requestAnimationFrame(step);
    };
    step();
  }, true);
}

document.addEventListener("click", (event) => {
  const shot = event.target.closest(".footage [data-start]");
  if (!shot) return;
  if (shot.matches("a")) event.preventDefault();
  // Just past the cut, since times are rounded.
  shot.closest(".footage").querySelector("video").currentTime = Number(shot.dataset.start) + 0.002;
});
