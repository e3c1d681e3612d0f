{{/* A node has its pod's name, which is this and a number, and may have 32 characters. */}}
{{- define "tenure.name" -}}
{{- $name := .Values.fullnameOverride | default .Release.Name -}}
{{- if gt (len $name) 29 -}}
{{- fail (printf "the name %q has over 29 characters; set fullnameOverride to a shorter one" $name) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "tenure.replicas" -}}
{{- $count := int .Values.replicas -}}
{{- if or (lt $count 1) (eq $count 2) (gt $count 64) -}}
{{- fail (printf "replicas is %v; give 1, or 3 to 64, since two nodes survive the loss of neither" .Values.replicas) -}}
{{- end -}}
{{- $count -}}
{{- end -}}

{{/* Not empty with several nodes. */}}
{{- define "tenure.isCluster" -}}
{{- if ne (include "tenure.replicas" .) "1" -}}true{{- end -}}
{{- end -}}

{{/* Each pod has a name under it. */}}
{{- define "tenure.domain" -}}
{{- printf "%s-peers.%s.svc.%s" (include "tenure.name" .) .Release.Namespace .Values.clusterDomain -}}
{{- end -}}

{{- define "tenure.scheme" -}}
{{- if .Values.gateway.tlsSecret -}}https{{- else -}}http{{- end -}}
{{- end -}}

{{- define "tenure.selector" -}}
app.kubernetes.io/name: tenure
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tenure.labels" -}}
{{ include "tenure.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "tenure.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{- /* As a number, 1.10 would name the image 1.1. */ -}}
{{- if not (kindIs "string" $tag) -}}
{{- fail (printf "image.tag was read as the number %v; put it in quotes, or use --set-string" $tag) -}}
{{- end -}}
image: {{ printf "%s:%s" .Values.image.repository $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end -}}

{{/* What every pod of the chart has. */}}
{{- define "tenure.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* A gateway's certificate names its public host, and a probe carries nothing secret. */}}
{{- define "tenure.curl" -}}
curl --silent --show-error --insecure --noproxy '*' --max-time 2
{{- end -}}
