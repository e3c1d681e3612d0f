{{- $name := include "tenure.name" . }}
{{- $isCluster := include "tenure.isCluster" . }}
{{- $scheme := include "tenure.scheme" . }}
{{- $safeWait := int .Values.rollout.safeWaitSeconds }}
{{- $running := int (dig "spec" "replicas" 0 (lookup "apps/v1" "StatefulSet" .Release.Namespace $name)) }}
{{- if and (not .Values.stopped) (gt (sub $running (int .Values.replicas)) 1) }}
  {{- fail (printf "replicas would drop from %d to %d, and those pods would stop together; remove one node at a time, and keep three" $running (int .Values.replicas)) }}
{{- end -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels:
    {{- include "tenure.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}-peers
  replicas: {{ ternary 0 (include "tenure.replicas" .) .Values.stopped }}
  # No pod is ready until others run. An update still takes them one at a time.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      partition: 0
  selector:
    matchLabels:
      {{- include "tenure.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tenure.labels" . | nindent 8 }}
      annotations:
        # Without the list of nodes, since the others need no restart when one is added.
        checksum/settings: {{ include "tenure.settings" . | sha256sum | quote }}
        tenure/tls-renewal: {{ int .Values.tls.renewal | toString | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      # The hook below, and then 20 s at most for the node.
      terminationGracePeriodSeconds: {{ add $safeWait 45 }}
      {{- include "tenure.pod" . | nindent 6 }}
      affinity:
        podAntiAffinity:
          {{- if eq .Values.antiAffinity "required" }}
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "tenure.selector" . | nindent 18 }}
          {{- else if eq .Values.antiAffinity "preferred" }}
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "tenure.selector" . | nindent 20 }}
          {{- else }}
          {{- fail "antiAffinity must be required or preferred" }}
          {{- end }}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tenure.selector" . | nindent 14 }}
      containers:
        - name: tenure
          {{- include "tenure.image" . | nindent 10 }}
          args: [node, --config, /etc/tenure/cluster.toml]
          env:
            - name: TENURE_NODE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: TENURE_URL
              value: {{ $scheme }}://127.0.0.1:7401
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: gateway
              containerPort: 7401
            - name: peer
              containerPort: 7501
            - name: etcd-client
              containerPort: 7601
            - name: etcd-peer
              containerPort: 7701
          # A pod is not ready before this has passed once. That holds back both an update and the
          # disruption budget until the pod has its copies again.
          startupProbe:
            httpGet: {path: /startz, port: gateway, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ max 1 (div (int .Values.rollout.startSeconds) 2) }}
          readinessProbe:
            httpGet: {path: /servez, port: gateway, scheme: {{ upper $scheme }} }
            # Not minReadySeconds, which neither a drain nor an update of Parallel pods waits for.
            initialDelaySeconds: {{ if $isCluster }}{{ int .Values.rollout.settleSeconds }}{{ else }}0{{ end }}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /healthz, port: gateway, scheme: {{ upper $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                # A node that serves nothing, for longer than a failover takes, has nothing to wait
                # for. The sleep is for the Service to send no more players here. It comes last, so
                # that pods which are all told to stop do not wait for each other.
                command:
                  - sh
                  - -c
                  - |
                    {{- if and $isCluster (gt $safeWait 0) }}
                    for try in 1 2 3 4 5; do
                      if ! {{ include "tenure.curl" . }} "$TENURE_URL/servez" | grep -q '"unavailable"'; then
                        {{ include "tenure.curl" . }} --fail \
                          --retry {{ $safeWait }} --retry-delay 1 --retry-max-time {{ $safeWait }} "$TENURE_URL/safez" || exit
                        break
                      fi
                      sleep 1
                    done
                    {{- end }}
                    sleep 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tenure}
            {{- include "tenure.mounts" . | nindent 12 }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        {{- include "tenure.volumes" . | nindent 8 }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
