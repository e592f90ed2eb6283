/**
 * Returns the rows of results.json. A ratio is `peer / ours`, so higher is better in every row, and "at most 12 times
 * as slow" is a target of 1 / 12. A row that is only reported has the target null.
 */
export function computeRatios({ medium, large, growth, shipped, deployments, qualification, maintenance }) {
  const { builds, answers } = large;
  const { first, warm } = answers;
  const { previousQualify } = qualification;
  const rows = [
    ['fresh-clone build, 10,000 profiles, ms, against opa build', builds.clone.ms, builds.opa.ms, 2],
    ['fresh-clone build, 10,000 profiles, MB, against opa build', builds.clone.mb, builds.opa.mb, 1],
    ['fresh-clone build, 1,000 profiles, ms, against opa build', medium.builds.clone.ms, medium.builds.opa.ms, 1.5],
    ['fresh-clone build, shipped catalog, ms, against node -e 0', shipped.clone.ms, shipped.bare.ms, 1 / 12],
    ['unchanged make catalog, ms, against node -e 0', shipped.make.ms, shipped.bare.ms, 1 / 8],
    ['rebuild after one edit, 10,000 profiles, ms, against opa build', builds.rebuild.ms, builds.opa.ms, 10],
    ['first verified answer, ms, against opa-wasm', first.modelfit.ms, first['opa-wasm'].ms, 30],
    ['first verified answer, ms, against ours at 10 profiles', growth.largest.ms, growth.smallest.ms, 1 / 1.5],
    ['first verified answer, ms, against 0.1.0', first.modelfit.ms, first['modelfit-0.1.0'].ms, null],
    ['warm resolve, µs, against 0.1.0', warm.modelfit.us, warm['modelfit-0.1.0'].us, null],
    ['warm resolve, µs, against flagd-core', warm.modelfit.us, warm['flagd-core'].us, 2],
    ['warm resolve, µs, against opa-wasm', warm.modelfit.us, warm['opa-wasm'].us, 10],
    ['uncached resolve, µs, against flagd-core', warm['modelfit-uncached'].us, warm['flagd-core'].us, null],
    ['sandbox.mjs resolve, ms, against node -e 0', answers.resolve.ms, answers.bare.ms, 1 / 1.8],
    ['sandbox.mjs resolve, ms, against opa eval', answers.resolve.ms, answers.opaEval.ms, 2],
    ['sandbox.mjs resolve, MB, against the cap', answers.resolve.mb, 64, 1],
    ['qualify, one Pi profile, ms, against 0.1.0', qualification.qualify.ms, previousQualify.ms, 2],
    ['qualify --check, 9 receipts, ms, against 0.1.0', qualification.check.ms, qualification.previousCheck.ms, 1.5],
    ['fix, one fault, ms, against qualify of 0.1.0', qualification.fixOneFault.ms, previousQualify.ms, 1],
    ['fix, four faults, ms, against qualify of 0.1.0', qualification.fixFourFaults.ms, previousQualify.ms, null],
    ['apply, 400 agents, ms, against 100', deployments.apply400.ms, deployments.apply100.ms, 1 / 4],
    ['apply, 1,000 agents, ms, against 100', deployments.apply1000.ms, deployments.apply100.ms, 1 / 10],
    ['status, 1,000 agents, ms, against 100', deployments.status1000.ms, deployments.status100.ms, 1 / 10],
    ['upgrade, 20 profiles, ms, against 2', maintenance.upgrade20.ms, maintenance.upgrade2.ms, 1 / 10],
    ['build after a helper edit, 1,000 receipts, ms, against 10', maintenance.edit1000.ms, maintenance.edit10.ms, null],
  ];
  return rows.map(([name, ours, peer, target]) => ({ name, ours, peer, ratio: peer / ours, target }));
}
