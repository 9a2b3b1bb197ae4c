// A chart's axes: {title, range, ticks(wanted) -> [[value, label]]}.

const DAY = 86400000;

// Round values between `low` and `high`, about `wanted` of them, and at least 1 apart.
function roundValues(low, high, wanted) {
  const rough = Math.max((high - low) / wanted, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

const numberAxis = (title, low, high) =>
  ({ title, range: [low, high], ticks: (n) => roundValues(low, high, n).map((v) => [v, `${v}`]) });

const shareAxis = (title, low, high) => ({
  title, range: [low, high],
  ticks: (n) => roundValues(100 * low, 100 * high, n).map((v) => [v / 100, `${v}%`]),
});

function dayTicks(low, high, wanted) {
  const iso = (day) => new Date(day * DAY).toISOString().slice(0, 10);
  if (high - low < 100) return roundValues(low, high, wanted).map((day) => [day, iso(day)]);
  const monthOf = (day) => 12 * new Date(day * DAY).getUTCFullYear() + new Date(day * DAY).getUTCMonth();
  const [first, last] = [monthOf(low) + 1, monthOf(high)];
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240].find((n) => n * wanted >= last - first) ?? 600;
  const marks = [];
  for (let month = Math.ceil(first / step) * step; month <= last; month += step) {
    const day = Date.UTC(Math.floor(month / 12), month % 12) / DAY;
    marks.push([day, iso(day).slice(0, step < 12 ? 7 : 4)]);
  }
  return marks;
}

// From one row of the calendar to another.
function timeAxis(first, last) {
  const [low, high] = [report.dates[first].x, report.dates[last].x];
  if (low === high) return { title: timeTitle(), range: [low - 1, high + 1], ticks: () => [[low, when(last)]] };
  if (!report.dated) return numberAxis("Period", low, high);
  return { title: "Date", range: [low, high], ticks: (n) => dayTicks(low, high, n) };
}
