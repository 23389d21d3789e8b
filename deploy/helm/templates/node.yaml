{{- if .Values.node.enabled }}
{{- $node := .Values.node }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "diag.name" . }}-node
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "diag.labels" (list . "node") | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "diag.selector" (list . "node") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "diag.labels" (list . "node") | nindent 8 }}
    spec:
      {{- include "diag.pod" . | nindent 6 }}
      hostNetwork: true
      hostPID: true
      securityContext:
        runAsNonRoot: {{ not $node.runAsRoot }}
        runAsUser: {{ ternary 0 65532 $node.runAsRoot }}
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {{ merge (dict "kubernetes.io/os" "linux") $node.nodeSelector | toJson }}
      tolerations: {{ toJson $node.tolerations }}
      containers:
        - name: node
          {{- include "diag.image" . | nindent 10 }}
          args: {{ concat (list "node" "--data-dir=/var/lib/diag" "--listen=:9747") $node.args | toJson }}
          env:
            - {name: HOST_ROOT, value: /host}
            - {name: HOST_PROC, value: /host/proc}
            - {name: HOST_SYS, value: /host/sys}
          ports:
            - {name: http, containerPort: 9747}
          # A starved host answers slowly, and that is when its samples matter.
          livenessProbe:
            httpGet: {port: http, path: /healthz}
            timeoutSeconds: 10
            periodSeconds: 60
            failureThreshold: 10
          readinessProbe:
            httpGet: {port: http, path: /healthz}
            timeoutSeconds: 10
          resources: {{ toJson $node.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
              {{- if $node.runAsRoot }}
              add: [DAC_READ_SEARCH, SYS_PTRACE]
              {{- end }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/diag}
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: accounts, mountPath: /etc/passwd, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: host, hostPath: {path: /}}
        - {name: accounts, hostPath: {path: /etc/passwd, type: File}}
{{- end }}
