// Why a machine cannot draw, and the command that fixes it.
import { messageOf } from '../../common/errors.ts';
import { DRIVER_FILES, driverFolder } from './environment.ts';

/** Explains why Dawn's binary did not load. */
export function explainLoadFailure(error: unknown): string {
  const cause = messageOf(error).split('\n')[0];
  const outdated = /version [`'](GLIBC|GLIBCXX|CXXABI)_/.exec(cause)?.[1];
  if (outdated) {
    const need =
      outdated === 'GLIBC'
        ? 'C library is too old for Dawn, which needs glibc 2.34'
        : 'C++ library is too old for Dawn, which needs that of GCC 12';
    return (
      `This system's ${need} (${cause}).\n` +
      'Run "sortlast setup" once, without root, on a newer host or in a container that shares your home folder. ' +
      'Or run "sortlast setup --from FOLDER" here, with an unpacked image of Debian 12 or Ubuntu 22.04.'
    );
  }
  return (
    `Dawn does not load on ${process.platform}-${process.arch}. ` +
    `It runs on Linux with glibc (not musl), macOS and Windows, on x64 and arm64. (${cause})`
  );
}

const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/**
 * A shell command that unpacks a software driver from Debian's packages, with no need for root. It fetches package
 * lists of its own, since the system's may be absent or name a version that is gone.
 */
export function unpackCommand(): string {
  const folder = quoted(driverFolder());
  const apt = 'apt-get -qq -o Dir::State::Lists="$PWD" -o Dir::Cache="$PWD"';
  const steps = [
    'cd "$(mktemp -d)"',
    `trap 'rm -r "$PWD"' EXIT`,
    `${apt} update`,
    `${apt} download chromium-common`,
    'dpkg -x chromium-common_*.deb .',
    `mkdir -p ${folder}`,
    `cp ${Object.values(DRIVER_FILES)
      .map((name) => `usr/lib/chromium/${name}`)
      .join(' ')} ${folder}`,
  ];
  return `(${steps.join(' && ')})`;
}

export function explainNoDriver(): string {
  if (process.platform === 'darwin') return 'No GPU was found. Dawn needs Metal, and macOS 12 or newer.';
  if (process.platform === 'win32') return "No GPU was found. Dawn needs Direct3D 12: install your card's driver.";
  return [
    "No GPU driver was found. For a graphics card, install its maker's Vulkan driver. To draw on the CPU instead:",
    '  Debian, Ubuntu:  sudo apt-get install libegl1 libegl-mesa0 libgles2 libgl1-mesa-dri',
    '  Fedora, RHEL:    sudo dnf install mesa-libEGL libglvnd-gles mesa-dri-drivers',
    `  Debian, no root: ${unpackCommand()}`,
  ].join('\n');
}
