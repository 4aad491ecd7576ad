ARG BASE=python:3.14-slim

FROM ${BASE} AS build
RUN python -m venv --without-pip /opt/efir
COPY pyproject.toml README.md LICENSE /src/
COPY efir /src/efir
# Every dependency is a wheel, so neither stage has a compiler.
RUN pip --python /opt/efir/bin/python install --no-cache-dir --only-binary :all: "/src[postgres,s3]"

FROM ${BASE}
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp efir \
    && install -d -o efir -g efir /data /models
COPY --from=build /opt/efir /opt/efir
COPY docker/health.py /opt/efir/health.py
ENV PATH=/opt/efir/bin:$PATH \
    EFIR_HOME=/data \
    EFIR_CACHE=/models/efir \
    HF_HOME=/models/huggingface
USER 10001:10001
WORKDIR /data
VOLUME /data /models
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "/opt/efir/health.py", "8000"]
ENTRYPOINT ["efir"]
CMD ["serve", "--host=0.0.0.0", "--log-format=json"]
