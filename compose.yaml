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
