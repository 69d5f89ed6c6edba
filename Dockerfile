FROM node:22-bookworm AS build
WORKDIR /source
COPY . .
# Packing installs the locked dependencies and builds.
RUN npm pack --pack-destination /tmp
WORKDIR /opt/corral
RUN echo '{}' > package.json && npm install --no-audit --no-fund /tmp/corral-*.tgz

FROM node:22-bookworm-slim
COPY --from=build /opt/corral /opt/corral
RUN install -d -o node -g node -m 0700 /data
ENV PATH=/opt/corral/node_modules/.bin:$PATH CORRAL_DATA=/data CORRAL_HOST=0.0.0.0
USER node
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["corral", "serve"]
