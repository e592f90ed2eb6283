#!/usr/bin/env node
// Imitates `openshell inference get`, `set` and `update` of OpenShell 0.0.116, or with `release: '0.1'` their absence.
// The gateway's state is gateway.json beside this script. It has one route, in the workspace `routeWorkspace`.
import { readFileSync, writeFileSync } from 'node:fs';

const file = new URL('gateway.json', import.meta.url);
const gateway = JSON.parse(readFileSync(file, 'utf8'));
const [, subcommand, ...args] = process.argv.slice(2);
const getOption = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
const workspace = getOption('--workspace') ?? process.env.OPENSHELL_WORKSPACE ?? 'default';
const route = gateway.routeWorkspace === workspace ? gateway.route : undefined;

if (gateway.release === '0.1') exitWithError("error: unrecognized subcommand 'inference'\n\nUsage: openshell", 2);
else if (subcommand === 'get') printRoutes();
else if (subcommand === 'update' && !route) exitWithError('Error: status: NotFound', 1);
else if (gateway.set === 'rejects') exitWithError('the endpoint failed its probe', 1);
else storeRoute();

function printRoutes() {
  const timeout = gateway.timeoutSeconds ? `${gateway.timeoutSeconds}s` : '60s (default)';
  const fields = route
    ? `  Workspace: ${workspace}\n  Provider: ${route.providerId}\n  Model: ${route.modelId}\n  Version: 1\n  Timeout: ${timeout}`
    : '  Not configured';
  const body = gateway.getFails ? '  Error: the lookup failed' : fields;
  console.log(`\u001b[1mInference:\u001b[0m\n\n${body}\n\nSystem inference:\n\n  Provider: system\n  Model: helper`);
}

function storeRoute() {
  const requestedRoute = { providerId: getOption('--provider'), modelId: getOption('--model') };
  const nextState = {
    route: gateway.set === 'dies-before' ? route : requestedRoute,
    routeWorkspace: workspace,
    timeoutSeconds: Number(getOption('--timeout') ?? (subcommand === 'update' ? gateway.timeoutSeconds : 0)),
    getFails: gateway.set === 'dies-after',
  };
  writeFileSync(file, JSON.stringify(nextState));
  if (gateway.set) process.kill(process.pid, 'SIGKILL');
}

function exitWithError(message, exitCode) {
  console.error(message);
  process.exit(exitCode);
}
