/** Loads each pattern library on first use. An `import` would load all three in every run, and most runs need none. */
exports.loadBraces = () => require("braces");
exports.loadIgnore = () => require("ignore");
exports.loadPicomatch = () => require("picomatch");
