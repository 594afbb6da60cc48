export function loadBraces(): typeof import("braces");
export function loadIgnore(): typeof import("ignore");
export function loadPicomatch(): typeof import("picomatch");
