// Preloaded into a command to stop it at its Nth change to the file system: by SIGKILL, or with a disk that stays full.
const fs = require('node:fs');
const [how, at] = process.env.INTERRUPT.split(':');
const CHANGES = { kill: ['mkdirSync', 'renameSync', 'rmSync', 'rmdirSync'], full: ['mkdirSync', 'writeFileSync'] };
let count = 0;

for (const name of CHANGES[how]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const changesNothing = name === 'mkdirSync' && fs.existsSync(args[0]);
    if (changesNothing || ++count < Number(at)) return real(...args);
    if (how === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}
require('node:module').syncBuiltinESMExports();
