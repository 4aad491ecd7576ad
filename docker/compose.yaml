# The server, workers and PostgreSQL on one machine; see docs/operations.md.
name: efir

x-password: &password ${EFIR_DB_PASSWORD:?set EFIR_DB_PASSWORD in docker/.env}

x-service: &service
  restart: unless-stopped
  stop_grace_period: 30s
  logging:
    driver: local # unlike the default, it rotates

x-efir: &efir
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true # reaps the processes that hold the models
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    EFIR_DATABASE_URL: postgresql://efir@db/efir
    PGPASSWORD: *password # apart from the URL, where some characters would need escaping
    # These are passed on only if they are set.
    FORWARDED_ALLOW_IPS:
    EFIR_STORAGE_URL:
    AWS_ENDPOINT_URL:
    AWS_DEFAULT_REGION:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
  volumes:
    - data:/data
    - models:/models
    - ${EFIR_MEDIA:-media}:/media:ro
  depends_on:
    db:
      condition: service_healthy

services:
  web:
    <<: *efir # with the image's own command and health check
    ports:
      - 127.0.0.1:${EFIR_PORT:-8000}:8000

  worker:
    <<: *efir
    command: [worker, --log-format=json, "--metrics=127.0.0.1:9100"]
    healthcheck:
      test: [CMD, python, /opt/efir/health.py, "9100"]

  db:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=400, -c, shared_buffers=1GB] # room for 50 workers, and for the search
    shm_size: 256mb # parallel queries outgrow the default 64 MB
    environment:
      POSTGRES_USER: efir
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP: while it sets up a new database, a passing server answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=efir]
      interval: 5s
      timeout: 5s
      start_period: 60s

volumes:
  data:
  database:
  media:
  models:
