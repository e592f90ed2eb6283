import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export function runGit(root, ...args) {
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', ['-C', root, ...author, ...args], { encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(root) {
  if (!existsSync(join(root, '.git'))) runGit(root, 'init', '--initial-branch=main');
  runGit(root, 'add', '--all');
  runGit(root, 'commit', '--message=Change the catalog');
}
