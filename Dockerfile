FROM python:3.14-slim AS build
# Add "ocr" to read scans, as in --build-arg EXTRAS=postgres,ocr
ARG EXTRAS=postgres
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY bot bot
COPY evals evals
COPY rag rag
RUN python -m venv /opt/syncbot \
    && /opt/syncbot/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.14-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client rclone \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /data --no-create-home syncbot \
    && install -d -o syncbot -g syncbot -m 700 /data /backups /models
COPY --from=build /opt/syncbot /opt/syncbot
ENV PATH=/opt/syncbot/bin:$PATH \
    SYNCBOT_HOME=/data/syncbot \
    SYNCBOT_BACKUP_FOLDER=/backups \
    SYNCBOT_LOG_FORMAT=json \
    HF_HOME=/models
USER 10001
WORKDIR /data
VOLUME ["/data", "/backups", "/models"]
EXPOSE 8080
HEALTHCHECK --start-period=5m --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["syncbot"]
# Every address of the container. Publishing the port decides who can reach it.
CMD ["serve", "--api", "0.0.0.0:8080"]
