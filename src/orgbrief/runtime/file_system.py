"""Whether a folder is on this machine, or on a share that other machines may have open too."""

import os
import re
import sys

_MOUNTS = "/proc/self/mounts"
_SHARED = re.compile(
    r"nfs|cifs|smb|afs|ceph|gluster|lustre|gpfs|beegfs|panfs|9p|vboxsf|virtiofs|prl_fs|fuse\.(?!overlay)|davfs"
)


def may_be_shared(folder: str) -> bool:
    folder = os.path.realpath(folder)
    if not os.path.exists(_MOUNTS):
        import tempfile

        # Only Linux lists its mounts in a file. Elsewhere, any disk but the system's own may be a share.
        is_unc = sys.platform == "win32" and folder.startswith("\\\\")
        return is_unc or os.stat(folder).st_dev != os.stat(tempfile.gettempdir()).st_dev
    with open(_MOUNTS, encoding="utf-8", errors="replace") as lines:
        kinds = {fields[1].replace("\\040", " "): fields[2] for fields in map(str.split, lines)}
    mounts = [mount for mount in kinds if os.path.join(folder, "").startswith(os.path.join(mount, ""))]
    return bool(mounts and _SHARED.match(kinds[max(mounts, key=len)]))
