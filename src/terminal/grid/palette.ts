const BASIC = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00,
  0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];
const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];

/** xterm's default palette: 16 basic colours, a 6 by 6 by 6 cube, and 24 greys. */
export function paletteRgb(index: number): number {
  if (index < 16) return BASIC[index]!;
  if (index >= 232) return (8 + (index - 232) * 10) * 0x010101;
  const level = (step: number) => CUBE_LEVELS[Math.floor((index - 16) / step) % 6]!;
  return (level(36) << 16) | (level(6) << 8) | level(1);
}

export function nearestOf256(rgb: number): number {
  const [red, green, blue] = channelsOf(rgb);
  const step = (value: number) => (value < 48 ? 0 : Math.max(1, Math.floor((value - 35) / 40)));
  const inCube = 16 + 36 * step(red) + 6 * step(green) + step(blue);
  const grey = 232 + Math.min(23, Math.max(0, Math.round(((red + green + blue) / 3 - 8) / 10)));
  return distance(rgb, paletteRgb(grey)) < distance(rgb, paletteRgb(inCube)) ? grey : inCube;
}

/** Goes by hue. By distance, most of a pastel theme would come out grey. */
export function nearestOf16(rgb: number): number {
  const [red, green, blue] = channelsOf(rgb);
  const [high, low] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (high - low < 40) return high < 64 ? 0 : high < 160 ? 8 : high < 240 ? 7 : 15;
  const lit = (value: number) => Number(value * 2 > high + low);
  return lit(red) + 2 * lit(green) + 4 * lit(blue) + (high > 230 ? 8 : 0);
}

export function channelsOf(rgb: number): [red: number, green: number, blue: number] {
  return [(rgb >> 16) & 255, (rgb >> 8) & 255, rgb & 255];
}

function distance(a: number, b: number): number {
  const gap = (shift: number) => ((a >> shift) & 255) - ((b >> shift) & 255);
  return gap(16) ** 2 + gap(8) ** 2 + gap(0) ** 2;
}
