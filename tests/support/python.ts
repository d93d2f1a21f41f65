/** The `bin` folder of the environment into which `scripts/test-python.mjs` has put the wheel. */
export const wheelEnvironment = () => process.env.CALLSCOPE_PYTHON;
