/** Returns `cases` if the variable EXTENDED_CASES is set, and otherwise none. They would make CI too slow. */
export function selectExtendedCases(...cases) {
  return process.env.EXTENDED_CASES ? cases : [];
}
