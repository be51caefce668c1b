import { afterEach, expect, test, vi } from "vitest";
import { checkTrigger, nextTime } from "../../src/tasks/loops/schedule.ts";

afterEach(() => vi.unstubAllEnvs());

function firings(zone, trigger, from, count) {
  vi.stubEnv("TZ", zone);
  let now = new Date(from);
  return Array.from({ length: count }, () => (now = nextTime(trigger, now)).toISOString().slice(5, 16));
}

test("a time that the clocks skip fires once, just after, and one that they repeat fires once", () => {
  const cron = "30 2 * * *";
  expect(firings("Europe/Berlin", { cron }, "2027-03-27T00:00Z", 3)).toEqual([
    "03-27T01:30",
    "03-28T01:00",
    "03-29T00:30",
  ]);
  expect(firings("Europe/Berlin", { cron }, "2027-10-30T00:00Z", 3)).toEqual([
    "10-30T00:30",
    "10-31T00:30",
    "11-01T01:30",
  ]);
  expect(firings("America/Santiago", { cron: "0 0 * * *" }, "2027-09-04T00:00Z", 3)).toEqual([
    "09-04T04:00",
    "09-05T04:00",
    "09-06T03:00",
  ]);
});

test.for(["2027-03-14T05:00Z", "2027-11-07T04:00Z"])("around %s the next time is always ahead", (from) => {
  vi.stubEnv("TZ", "America/New_York");
  for (const cron of ["* * * * *", "*/15 * * * *", "0 * * * *", "30 1 * * *", "30 2 * * *"])
    for (let minutes = 0; minutes < 240; minutes += 7) {
      const now = new Date(Date.parse(from) + minutes * 60_000);
      expect(nextTime({ cron }, now) - now, `${cron} at ${now}`).toBeGreaterThan(0);
    }
});

test("an hourly pattern and an interval go on through the repeated hour", () => {
  for (const trigger of [{ cron: "0 * * * *" }, { every: "1h" }])
    expect(firings("America/New_York", trigger, "2027-11-07T04:00Z", 3)).toEqual([
      "11-07T05:00",
      "11-07T06:00",
      "11-07T07:00",
    ]);
});

test("a late firing keeps the beat, and a missed one begins anew", () => {
  const after = (minutes) => nextTime({ every: "1h" }, new Date(minutes * 60_000), new Date(0)) / 60_000;
  expect([after(1), after(50), after(600)]).toEqual([60, 110, 660]);
});

test("only five fields or a name make a schedule", () => {
  for (const cron of ["@daily", "*/5 9-17 * jan mon-fri", "0 0 29 2 *"]) expect(checkTrigger({ cron }).cron).toBe(cron);
  for (const cron of ["", "61 * * * *", "* * * * * *", "* * *", "2030-01-01T00:00:00", "0 0 30 2 *", "@reboot"])
    expect(() => checkTrigger({ cron }), cron).toThrow("is no schedule");
});
