// Where the nodes of a network go. Distances follow the shortest chains of games, by stochastic
// gradient descent on stress (Zheng, Pawar and Goodman, 2019). A link is {one, other, games}.

const EPOCHS = 40;

// The same picture on every visit.
function seededRandom(state = 1) {
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

// A link is short if its two players have much the same opponents, which draws circles together.
function chainLengths(size, links) {
  const rows = (value) => Array.from({ length: size }, () => new Float32Array(size).fill(value));
  const [weights, lengths] = [rows(0), rows(Infinity)];
  for (const { one, other, games } of links) weights[one][other] = weights[other][one] = Math.sqrt(games);
  weights.forEach((row, node) => {
    row[node] = greatest(row);
    const norm = Math.hypot(...row);
    row.forEach((value, index) => { row[index] = value / norm; });
  });
  for (const { one, other } of links) {
    let alike = 0;
    for (let k = 0; k < size; k++) alike += weights[one][k] * weights[other][k];
    lengths[one][other] = lengths[other][one] = 0.3 + (1 - alike) ** 2;
  }
  for (let via = 0; via < size; via++) {
    const onward = lengths[via];
    for (const row of lengths) {
      for (let to = 0; to < size; to++) row[to] = Math.min(row[to], row[via] + onward[to]);
    }
  }
  const apart = 0.5 + greatest(lengths.map((row) => greatest(row.filter(Number.isFinite))));
  return lengths.map((row) => row.map((length) => Math.min(length, apart)));
}

// Move two places toward a distance of `wanted`, by this share of the way.
function nudge(a, b, wanted, share) {
  const [dx, dy] = [a.x - b.x || 1e-6, a.y - b.y];
  const distance = Math.sqrt(dx * dx + dy * dy);
  const move = (share * (distance - wanted)) / (2 * distance);
  a.x -= move * dx;
  a.y -= move * dy;
  b.x += move * dx;
  b.y += move * dy;
}

// Places {x, y} about the origin, with the longest direction along x.
function stressLayout(size, links) {
  const [lengths, random] = [chainLengths(size, links), seededRandom()];
  const spots = lengths.map(() => ({ x: random(), y: random() }));
  const pairs = spots.flatMap((_, one) => Array.from({ length: one }, (_, other) => [random(), one, other]));
  pairs.sort((a, b) => a[0] - b[0]);
  const [hot, cold] = [greatest(lengths.map(greatest)) ** 2, 0.002];
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const rate = hot * (cold / hot) ** (epoch / (EPOCHS - 1));
    for (const [, one, other] of pairs) {
      const length = lengths[one][other];
      nudge(spots[one], spots[other], length, Math.min(1, rate / length ** 2));
    }
  }
  const [cx, cy] = ["x", "y"].map((key) => total(spots, (spot) => spot[key]) / size);
  const centred = spots.map(({ x, y }) => [x - cx, y - cy]);
  const angle = Math.atan2(total(centred, ([x, y]) => 2 * x * y), total(centred, ([x, y]) => x * x - y * y)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return centred.map(([x, y]) => ({ x: x * cos + y * sin, y: y * cos - x * sin }));
}

// The places, stretched over a box, with circles of these radii kept from overlapping.
function fitLayout(spots, radii, width, height) {
  const stretch = (key, extent, edge) => {
    const values = spots.map((spot) => spot[key]);
    const [low, high] = [least(values), greatest(values)];
    return values.map((v) => (high - low < 1e-3 ? extent / 2 : edge + ((v - low) / (high - low)) * (extent - 2 * edge)));
  };
  const [across, down] = width >= height ? ["x", "y"] : ["y", "x"];
  const [xs, ys] = [stretch(across, width, Math.min(60, width / 12)), stretch(down, height, 34)];
  const fitted = radii.map((r, index) => ({ x: xs[index], y: ys[index], r }));
  for (let pass = 0; pass < 12; pass++) {
    fitted.forEach((a, index) => {
      for (let other = 0; other < index; other++) {
        const b = fitted[other];
        if ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.r + b.r + 2) ** 2) nudge(a, b, a.r + b.r + 2, 1);
      }
    });
  }
  return fitted;
}
