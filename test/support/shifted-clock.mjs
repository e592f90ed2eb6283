// Preloaded with --import: moves the process's clock forward by CLOCK_SHIFT_MS.
const SystemDate = Date;
const getShiftedTime = () => SystemDate.now() + Number(process.env.CLOCK_SHIFT_MS);

globalThis.Date = class extends SystemDate {
  static now = getShiftedTime;

  constructor(...args) {
    super(...(args.length > 0 ? args : [getShiftedTime()]));
  }
};
