# One machine, with Socket Mode. docs/operating.md explains it.
services:
  syncbot:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      # These win over .env, whose folders would be the host's.
      SYNCBOT_HOME: /data/syncbot
      SYNCBOT_BACKUP_FOLDER: /backups
    # In here 127.0.0.1 is the container. For Ollama or llama.cpp on the host, have it listen on
    # Docker's bridge, and put LLM_BASE_URL=http://host.docker.internal:PORT/v1 into .env.
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - data:/data
      - backups:/backups
      - models:/models
    init: true
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local

volumes:
  data:
  backups:
  models:
