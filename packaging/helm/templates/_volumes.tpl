{{/* The files that a node reads. The upgrade's check sees the same. */}}
{{- define "tenure.mounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: config, mountPath: /etc/tenure, readOnly: true}
- {name: auth, mountPath: /run/tenure/auth, readOnly: true}
{{- if include "tenure.isCluster" . }}
- {name: tls, mountPath: /run/tenure/tls, readOnly: true}
{{- end }}
{{- if .Values.gateway.tlsSecret }}
- {name: gateway, mountPath: /run/tenure/gateway, readOnly: true}
{{- end }}
{{- with .Values.volumeMounts }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{/* Their volumes, but for the config's. 288 is the mode 0440. */}}
{{- define "tenure.volumes" -}}
{{- $name := include "tenure.name" . -}}
- name: tmp
  emptyDir: {}
- name: auth
  secret:
    secretName: {{ .Values.auth.existingSecret | default (print $name "-auth") }}
    defaultMode: 288
{{- if include "tenure.isCluster" . }}
- name: tls
  secret:
    secretName: {{ .Values.tls.existingSecret | default (print $name "-tls") }}
    defaultMode: 288
{{- end }}
{{- with .Values.gateway.tlsSecret }}
- name: gateway
  secret:
    secretName: {{ . }}
    defaultMode: 288
{{- end }}
{{- with .Values.volumes }}
{{ toYaml . }}
{{- end }}
{{- end -}}
