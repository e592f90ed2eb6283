# The build context holds identity.yaml and the directory that `modelfit embed modelfit` wrote.
FROM node:26-slim

RUN npm install --global --ignore-scripts @earendil-works/pi-coding-agent@1.12.0

# Root owns the verifier and the trust file. Run the container with --read-only, and a volume on /home/node.
COPY modelfit /opt/modelfit
COPY identity.yaml /opt/identity.yaml

USER node
RUN node /opt/modelfit/bundle/lib/sandbox.mjs verify \
 && node /opt/modelfit/bundle/lib/sandbox.mjs apply --identity /opt/identity.yaml --home /home/node --api-key-env API_KEY

CMD node /opt/modelfit/bundle/lib/sandbox.mjs restart --home /home/node && exec pi
