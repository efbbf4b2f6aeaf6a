// Time, and what each part of the traffic cost in each step of it.

const pointCount = data.time.clientSeconds.length;

/** The tracks that every lane has, as in tracks.go. */
const totalTrack = 1;

/**
 * The time at which a point begins.
 * @param {number} point
 */
const timeAt = point => (point >= pointCount ? data.time.end : data.time.start + point * data.time.step);

/** @param {number} span the points in one step */
const stepCount = span => Math.max(Math.ceil(pointCount / span), 1);

/** @type {WeakMap<PackedTracks, Map<number, Track>>} */
const unpacked = new WeakMap();

/**
 * Reads what tracks.go packed, when it is first needed.
 * @param {PackedTracks} tracks
 */
function unpack(tracks) {
  const known = unpacked.get(tracks);
  if (known) return known;
  const bytes = atob(tracks.packed);
  let at = 0;
  const next = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      const byte = bytes.charCodeAt(at++);
      value += byte % 128 * scale;
      more = byte >= 128;
    }
    return value;
  };
  /** @type {Map<number, Track>} */
  const byID = new Map();
  while (at < bytes.length) {
    const [id, first, length, counted] = [next(), next(), next(), next()];
    byID.set(id, { first, bits: Array.from({ length }, next), count: counted ? Array.from({ length }, next) : undefined });
  }
  unpacked.set(tracks, byID);
  return byID;
}

/**
 * A track's bits in every step.
 * @param {Track | undefined} track
 * @param {number} span
 */
const everyStep = (track, span) => Array.from({ length: stepCount(span) }, (_, step) => track?.bits[step - track.first] ?? 0);

/**
 * The steps that hold the selected time, and the times at which they begin and end.
 * @param {number} span
 * @returns {Stretch}
 */
function selectedSteps(span) {
  const rounding = 1e-6;
  const steps = stepCount(span);
  const stepAt = (/** @type {number} */ seconds) => ratio(seconds - data.time.start, data.time.step * span);
  const first = chosen.from === null ? 0 : Math.min(Math.floor(stepAt(chosen.from) + rounding), steps - 1);
  const end = chosen.to === null ? steps : Math.max(Math.min(Math.ceil(stepAt(chosen.to) - rounding), steps), first + 1);
  return { span, first, end, from: timeAt(first * span), to: timeAt(end * span) };
}

/**
 * The time connected within a stretch: of one client, or summed over all.
 * @param {Stretch} stretch
 * @param {ConnectionData} [client]
 */
function connectedSeconds({ span, first, end, from, to }, client) {
  const whole = first === 0 && end === stepCount(span);
  if (!client) return whole ? data.clientSeconds : sum(data.time.clientSeconds.slice(first * span, end * span));
  return whole ? client.end - client.start : Math.max(Math.min(to, client.end) - Math.max(from, client.start), 0);
}

/**
 * Turns bits in each step into bits a second: of one client, or else per client.
 * @param {number[]} bits
 * @param {number} span
 * @param {boolean} ofOne
 */
function ratesOf(bits, span, ofOne) {
  return bits.map((value, step) => ratio(value,
    ofOne ? timeAt((step + 1) * span) - timeAt(step * span) : sum(data.time.clientSeconds.slice(step * span, (step + 1) * span))));
}

/**
 * Writes a time with the decimals that it needs, up to most.
 * @param {number} seconds
 */
function timeText(seconds, most = 2) {
  const rounded = Number(seconds.toFixed(most));
  return clock(rounded, String(rounded).split(".")[1]?.length ?? 0);
}

/** @param {{from: number, to: number}} stretch */
const stretchText = ({ from, to }) => `${timeText(from)} to ${timeText(to)}`;
