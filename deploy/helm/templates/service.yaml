apiVersion: v1
kind: Service
metadata:
  name: {{ include "diag.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "diag.labels" (list . "agent") | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "diag.selector" (list . "agent") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}
