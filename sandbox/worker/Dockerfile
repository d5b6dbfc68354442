# The browser worker. Build from the repository's root; docs/security.md says how to run it.
# This recipe has not been built or run by the project. The launcher in it is tested as a process.
FROM python:3.13-slim-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation fonts-noto-cjk \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 browser

WORKDIR /opt/evident
# The same lock file as Evident's own, because both ends need the same Playwright.
COPY requirements.lock ./
RUN pip install --no-cache-dir --no-deps --require-hashes -r requirements.lock
COPY src/evident/__init__.py evident/
COPY actors evident/actors
COPY daemon evident/daemon
COPY evidence evident/evidence
COPY sandbox evident/sandbox

USER browser
ENV PYTHONPATH=/opt/evident HOME=/tmp
ENTRYPOINT ["python", "-P", "-m", "evident.daemon.cli", "worker"]
