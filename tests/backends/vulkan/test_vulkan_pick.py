"""The variables that `pick` sets for a card that wins through Vulkan."""

from harness import Report, fake_gpu, flopcheck
from results_files import Results

CARDS = [f"GPU-00112233-4455-6677-8899-aabbccddee0{index}" for index in range(2)]


def variables_for_vulkan_winner(tmp_path, env, beside):
    """The winner is Vulkan's GPU, and the file also has the test driver's card `beside`."""
    (winner,) = [one for one in Report("devices", env=env)["devices"] if one["backend"] == "vulkan"]
    columns = {name: winner[name] for name in ("backend", "device_id", "driver")}
    faster = Results().as_gpu().speed(9).drop(backend="cpu").drop(record="run")
    results = Results().as_gpu(beside).add(faster.set({"backend": "cuda"}, **columns))
    done = flopcheck("pick", "--from", results.write(tmp_path / "r.csv"), "--", "env", env=env)
    variables = dict(line.split("=", 1) for line in done.stdout.splitlines())
    assert variables["FLOPCHECK_DEVICE"] == winner["device_id"], done.stderr
    return variables


def test_a_card_that_wins_through_vulkan_stays_visible_to_cuda(tmp_path, vulkan):
    env = {**fake_gpu(devices="90,90"), **vulkan.lavapipe().layer("nvidia").env}
    variables = variables_for_vulkan_winner(tmp_path, env, CARDS[1])
    assert variables["CUDA_VISIBLE_DEVICES"] == "0"
    assert variables["VK_DRIVER_FILES"] == str(vulkan.path("icd.d/lvp_icd.json"))


def test_hiding_cudas_cards_does_not_hide_a_winning_radeon_from_rocm(tmp_path, vulkan):
    env = {**fake_gpu(), **vulkan.lavapipe().layer("discrete").env}
    variables = variables_for_vulkan_winner(tmp_path, env, CARDS[0])
    assert (variables["CUDA_VISIBLE_DEVICES"], variables["HIP_VISIBLE_DEVICES"]) == ("", "0")
