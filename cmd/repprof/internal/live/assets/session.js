// Follows /events through stalls and the end of a run, and on to the next run at the same address.

/** An update is due every second, and a lost connection is tried again as often. */
const [silenceMillis, retryMillis] = [4000, 1000];

const session = { run: "", ended: false, watchdog: 0 };

const sessionTime = () => clock(live.moment?.seconds ?? 0);

function loseContact() {
  if (!session.ended) setState("warning", "no contact since " + sessionTime());
}

/** @param {Update} update */
function takeUpdate({ run, source, moment, points }) {
  if (run !== session.run) {
    Object.assign(session, { run, ended: false });
    live.points = [];
    for (const held of Object.values(colours)) held.clear();
    setText("ended-text", "A new run has begun. The report of the run before can still be saved.");
  }
  if (session.ended) return;
  // Each connection starts with the whole history.
  const known = live.points.at(-1)?.seconds ?? -1;
  live.points = [...live.points, ...points.filter(point => point.seconds > known)].slice(-mostPoints);
  live.moment = moment;
  setText("source", source);
  if (moment.stalled) setState("warning", `stalled for ${fixed(moment.stalled, 0)} s`);
  else setState("ok", "live " + sessionTime());
  clearTimeout(session.watchdog);
  session.watchdog = setTimeout(loseContact, silenceMillis);
  draw();
}

/** @param {string | undefined} report */
function takeEnd(report) {
  session.ended = true;
  setState("info", "ended at " + sessionTime());
  if (!report) return;
  const save = /** @type {HTMLAnchorElement} */ (byId("save"));
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  setText("ended-text", "The run has ended, and these are its last seconds. The report covers all of it.");
  byId("ended").hidden = false;
}

function follow() {
  const events = new EventSource("events?report");
  const again = () => {
    events.close();
    setTimeout(follow, retryMillis);
  };
  events.addEventListener("update", event => takeUpdate(JSON.parse(event.data)));
  events.addEventListener("end", event => {
    takeEnd(JSON.parse(event.data).report);
    again();
  });
  events.addEventListener("error", () => {
    loseContact();
    again();
  });
}

follow();
