"""`ringmill selftest`."""

from collections.abc import Callable

from ringmill._errors import DeviceError
from ringmill.cli.common import DeviceName, Names, chosen_algorithms, chosen_devices


def _attempt(check: Callable[..., str | None], *arguments: object) -> str | None:
    try:
        return check(*arguments)
    except DeviceError as error:
        return str(error)


def selftest(names: Names = None, device: DeviceName = None) -> int:
    """Check known answers on every device and vector target.

    Example: ringmill selftest --device cuda
    """
    import ringmill.selftest as known

    algorithms, devices = chosen_algorithms(names), chosen_devices(device)
    failures = 0
    for backend in known.backends():
        if backend.device not in devices:
            continue
        passed = 0
        for algorithm in algorithms:
            problem = _attempt(known.check, algorithm, backend)
            if problem:
                print(f"{backend}: {algorithm.name} FAILED: {problem}")
            passed += problem is None
        print(f"{backend}: {passed} of {len(algorithms)} algorithms passed")
        failures += len(algorithms) - passed
        others = {} if names else {"rings": known.check_rings, "SWIFFT": known.check_swifft}
        for label, check in others.items():
            problem = _attempt(check, backend)
            print(f"{backend}: {label} {f'FAILED: {problem}' if problem else 'passed'}")
            failures += problem is not None
    return 1 if failures else 0
