package kubernetes

import (
	"maps"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider"
)

// The labels of a computer's pod.
const (
	labelNamespace    = "turnstead.namespace"
	labelInstallation = "turnstead.installation"
	labelSession      = "turnstead.session"
	labelGeneration   = "turnstead.generation"
	// labelNetwork holds sandbox.network, for NetworkPolicies to select by.
	labelNetwork = "turnstead.network"
)

const (
	prepareContainer = "prepare"
	guestContainer   = "guest"
	shmVolume        = "shm"

	// graceSeconds is the least that is not a forced removal. The guest ignores SIGTERM.
	graceSeconds = 1
	// logBytes bounds the use of the node's disk, beside that of a workspace on it.
	logBytes    = 64 << 20
	largestPage = 64 << 10
)

// pod describes a computer that meets the `restricted` Pod Security Standard.
//
// Each mount is an emptyDir, whose top directory belongs to root. An init
// container therefore makes a directory of the workload's own in each, and the
// guest mounts that as a subPath.
func (p *Provider) pod(spec provider.Spec, guestKeys string) *corev1.Pod {
	sandbox := spec.Sandbox
	settings := spec.Sandbox.GetPod()
	prepare := container(prepareContainer, sandbox, layout.Guest, layout.PodInitMode)
	guest := container(guestContainer, sandbox, layout.Guest, layout.PodMode)
	guest.Env = []corev1.EnvVar{{Name: layout.PodLinkVariable, Value: guestKeys}}
	guest.Ports = []corev1.ContainerPort{{Name: "link", ContainerPort: layout.PodLinkPort}}

	var volumes []corev1.Volume
	for _, mount := range spec.Mounts() {
		if mount.OnDisk {
			volumes = append(volumes, diskVolume(mount))
			// The kubelet counts the volume against the pod's own limit too.
			guest.Resources.Limits[corev1.ResourceEphemeralStorage] = bytes(mount.DiskBytes() + logBytes)
			guest.Resources.Requests[corev1.ResourceEphemeralStorage] = bytes(settings.GetRequestDiskBytes())
		} else {
			volumes = append(volumes, memoryVolume(mount.Name, mount.Bytes))
		}
		prepare.Args = append(prepare.Args, mount.Path)
		prepare.VolumeMounts = append(prepare.VolumeMounts, corev1.VolumeMount{Name: mount.Name, MountPath: mount.Path})
		guest.VolumeMounts = append(guest.VolumeMounts, corev1.VolumeMount{Name: mount.Name, MountPath: mount.Path, SubPath: layout.PodMountDir})
	}
	// As on any machine, /dev/shm belongs to root and is open to all, so it needs no preparing.
	volumes = append(volumes, memoryVolume(shmVolume, spec.SharedMemoryBytes()))
	guest.VolumeMounts = append(guest.VolumeMounts, corev1.VolumeMount{Name: shmVolume, MountPath: layout.Shm})

	pod := &corev1.Pod{ObjectMeta: p.metadata(spec), Spec: corev1.PodSpec{
		InitContainers:                []corev1.Container{prepare},
		Containers:                    []corev1.Container{guest},
		Volumes:                       volumes,
		Hostname:                      layout.Hostname,
		RestartPolicy:                 corev1.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(graceSeconds)),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		// The guest must be PID 1.
		ShareProcessNamespace: new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(layout.WorkloadUID)), RunAsGroup: new(int64(layout.WorkloadUID)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		NodeSelector:      settings.GetNodeSelector(),
		PriorityClassName: settings.GetPriorityClassName(),
	}}
	if sandbox.GetNetwork() == "none" {
		// A lookup then fails at once, where the NetworkPolicy would let it time out.
		pod.Spec.DNSPolicy = corev1.DNSNone
		pod.Spec.DNSConfig = &corev1.PodDNSConfig{Nameservers: []string{"127.0.0.1"}}
	}
	if name := settings.GetRuntimeClassName(); name != "" {
		pod.Spec.RuntimeClassName = &name
	}
	for _, name := range settings.GetImagePullSecrets() {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	for _, t := range settings.GetTolerations() {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
			Key: t.GetKey(), Operator: corev1.TolerationOperator(t.GetOperator()), Value: t.GetValue(), Effect: corev1.TaintEffect(t.GetEffect()),
		})
	}
	return pod
}

func memoryVolume(name string, size int64) corev1.Volume {
	// A tmpfs rounds its size up to a page, and the kubelet evicts a pod that holds a byte more than it asked for.
	limit := bytes((size + largestPage - 1) / largestPage * largestPage)
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: &limit},
	}}
}

// diskVolume is measured by the kubelet, which evicts the pod if it is over its limit.
func diskVolume(mount provider.Mount) corev1.Volume {
	return corev1.Volume{Name: mount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: new(bytes(mount.DiskBytes()))}}}
}

func (p *Provider) metadata(spec provider.Spec) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: spec.Name,
		Labels: map[string]string{
			labelNamespace:    p.namespace,
			labelInstallation: p.installation,
			labelNetwork:      spec.Sandbox.GetNetwork(),
		},
		Annotations: map[string]string{},
	}
	if !spec.IsSpare {
		meta.Labels[labelGeneration] = strconv.Itoa(int(spec.Generation))
		meta.Annotations[labelSession] = spec.SessionID
		// Not every session id can be a label.
		if len(validation.IsValidLabelValue(spec.SessionID)) == 0 {
			meta.Labels[labelSession] = spec.SessionID
		}
	}
	maps.Copy(meta.Labels, spec.Sandbox.GetPod().GetLabels())
	maps.Copy(meta.Annotations, spec.Sandbox.GetPod().GetAnnotations())
	return meta
}

func container(name string, sandbox *configv1.Sandbox, program string, args ...string) corev1.Container {
	settings := sandbox.GetPod()
	return corev1.Container{
		Name: name, Image: sandbox.GetImage(), ImagePullPolicy: corev1.PullPolicy(settings.GetImagePullPolicy()),
		Command: []string{program}, Args: args, WorkingDir: "/",
		// This is a file on the node that anyone may write, to any size.
		TerminationMessagePath: layout.Sealed + "/termination-log",
		// The pod's status then says why a guest did not start, and sandboxd needs no right to read logs.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		Resources: corev1.ResourceRequirements{
			Limits: corev1.ResourceList{
				corev1.ResourceCPU: cpus(sandbox.GetCpus()), corev1.ResourceMemory: bytes(sandbox.GetMemoryBytes()), corev1.ResourceEphemeralStorage: bytes(logBytes),
			},
			Requests: corev1.ResourceList{corev1.ResourceCPU: cpus(settings.GetRequestCpus()), corev1.ResourceMemory: bytes(settings.GetRequestMemoryBytes())},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func bytes(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.BinarySI) }

func cpus(n float64) resource.Quantity {
	return *resource.NewMilliQuantity(int64(math.Round(n*1000)), resource.DecimalSI)
}
