# docs/operate/containers.md describes these.

image:
  # Build the Dockerfile, push the image where your cluster can pull it, and name it here.
  repository: tenure
  # Empty is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# 1, or 3 to 64. Lower it by one at a time, after `tenure remove` on that node.
replicas: 3
# Stops every pod, and keeps the volumes.
stopped: false

# The config file, by section. The chart adds [[node]], [etcd] and [tls], and the keys that name
# its secrets. A list of maps is a repeated section, as in `service` or `auth.provider`.
config:
  cluster:
    # Empty is the release's name. Neither this nor `shards` can change later.
    name: ""
    games: /usr/share/tenure/examples
  auth:
    mode: required
  gateway:
    # Players cannot reach the pods by their names.
    announce: false
  timing:
    # A pod shares its host, and can be held up for longer than the usual 300 ms.
    suspect_after: 1s
  runtime:
    log_format: json

auth:
  # A Secret with the keys admin-token and hmac-secret. Without one, the chart makes it.
  existingSecret: ""

# Between nodes, and to their etcd.
tls:
  # A Secret with the keys ca.crt, tls.crt and tls.key. Without one, the chart makes it.
  existingSecret: ""
  days: 825
  # Raise it to have the chart's certificate issued again, and the pods restarted.
  renewal: 0

gateway:
  # A Secret with the keys tls.crt and tls.key. With one, the gateways speak only HTTPS and WSS.
  tlsSecret: ""

service:
  type: ClusterIP
  port: 7401
  annotations: {}

persistence:
  size: 10Gi
  # Empty is the cluster's default.
  storageClass: ""

rollout:
  # Before an upgrade, a job checks the new config, and that a node may stop.
  check: true
  # How long a new pod stays unready at the least, which holds back the next one's stop. Keep it as
  # long as the cluster's DNS keeps an answer, so that all know the new address by then.
  settleSeconds: 30
  # How long a pod that is told to stop waits for that to be safe.
  safeWaitSeconds: 300
  # How long a pod may take to catch up before it is restarted.
  startSeconds: 86400

# `required` keeps two nodes off one host. `preferred` lets them share one if they must.
antiAffinity: required

# A PodMonitor and a PrometheusRule, for the Prometheus Operator.
monitoring:
  enabled: false
  labels: {}

clusterDomain: cluster.local
# Empty is the release's name.
fullnameOverride: ""

resources:
  requests:
    cpu: "1"
    memory: 1Gi
env: []
volumes: []
volumeMounts: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
