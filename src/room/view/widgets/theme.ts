// The room's own colours come from the terminal's palette, so that they suit a light theme as well as a dark one.
import type { Style } from "../../../terminal/grid/style.ts";
import type { Status } from "../../protocol.ts";

const [BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN] = [0, 1, 2, 3, 4, 5, 6];

export const THEME = {
  plain: {},
  strong: { bold: true },
  faint: { dim: true },
  accent: { fg: CYAN },
  focus: { fg: CYAN, bold: true },
  chosen: { fg: CYAN, bold: true, inverse: true },
  notice: { fg: YELLOW },
  mode: { fg: YELLOW, bold: true, inverse: true },
  selection: { fg: BLACK, bg: CYAN },
  match: { fg: BLACK, bg: YELLOW },
  branch: { fg: MAGENTA },
} satisfies Record<string, Style>;

export const STATUS_LOOKS: Record<Status, { mark: string; style: Style }> = {
  working: { mark: "●", style: { fg: BLUE } },
  blocked: { mark: "▲", style: { fg: RED, bold: true } },
  done: { mark: "✓", style: { fg: GREEN } },
  idle: { mark: "○", style: {} },
  exited: { mark: "×", style: { dim: true } },
  running: { mark: "·", style: { dim: true } },
};

const DEAD_LOOK = { mark: STATUS_LOOKS.exited.mark, style: { fg: RED } };

export function lookOf({ status, isDead = false }: { status: Status; isDead?: boolean }) {
  return isDead ? DEAD_LOOK : STATUS_LOOKS[status];
}

const STAGE_STYLES = new Map<string, Style>([
  ["blocked", STATUS_LOOKS.blocked.style],
  ["conflict", { fg: RED }],
  ["failed", { fg: RED }],
  ["review", { fg: YELLOW }],
  ["ready", { fg: GREEN, bold: true }],
  ["working", STATUS_LOOKS.working.style],
  ["submitted", { fg: CYAN }],
  ["landed", { fg: GREEN }],
]);

export const stageStyle = (stage: string): Style => STAGE_STYLES.get(stage) ?? THEME.faint;
