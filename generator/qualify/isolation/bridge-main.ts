// Entry point inside bubblewrap, whose network namespace is empty. It relays the proxy's port to the proxy's Unix
// socket, then starts the agent. Usage: bridge.mjs SOCKET PORT COMMAND [ARGS...]
import { spawn } from 'node:child_process';
import { startRelay } from '../loopback.ts';

const [socket = '', port = '', command = '', ...args] = process.argv.slice(2);

await startRelay({ host: '127.0.0.1', port: Number(port) }, { path: socket });
spawn(command, args, { stdio: 'inherit' })
  .on('error', ({ message }) => {
    console.error(message);
    process.exit(127);
  })
  .on('exit', (code) => process.exit(code ?? 1));
