// Browsers have Map.groupBy, and Node 20 does not.
export default { test: { setupFiles: ["core-js/stable/map/group-by"] } };
