"""A small handbook with rules for a few kinds of step."""

from samples import generated

PINNED = "Never use the latest tag for a Docker base image: pin its digest."
HISTORY = "The first lorry arrived at the depot in the spring of that year, and it was blue."
SUBJECT = "A git commit message must start with its ticket number."
LOCKS = "Every migration must set a lock timeout."
DOCKERFILE = "FROM node:latest\nUSER root\nCOPY . /app\n"

PAGES = {
    **generated(20, fields=2),
    "containers.md": f"# Docker containers\n\n{HISTORY}\n\n## Dockerfile\n\n- {PINNED}\n"
    "- Do not run a container as the root user.\n",
    "git.md": f"# Git\n\nOur code lives in one repository.\n\n## Commit messages\n\n{SUBJECT}\n",
    "python.md": "# Python\n\n- Never use print in Python code: use the logger.\n"
    "- Prefer pathlib to os.path.\n",
}


def declaring(header, text=LOCKS):
    return f"---\n{header}\n---\n# Schema changes\n\n{text}\n"
